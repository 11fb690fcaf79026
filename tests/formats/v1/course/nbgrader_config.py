from pathlib import Path

import nbexact

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "sample"
c.Exchange.root = str(Path(__file__).resolve().with_name("exchange"))
c.Nbexact.language = "fr"
c.Nbexact.pool_size = 5

nbexact.configure(c)
