from pathlib import Path

import nbexact

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "nbexact"
c.Exchange.root = str(Path(__file__).resolve().with_name("exchange"))
c.Nbexact.language = "en"

nbexact.configure(c)
