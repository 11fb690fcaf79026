"""Sheets and zips as Canvas and Moodle write them."""

import io
import zipfile

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),PS 1 (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Lefèvre, Zoé",1101,20260001,00417,A,4.50,,90.00
"Martin, Loïc",1102,20260002,lmartin,A,EX,,
"Martin, Loïc",1103,20260003,lmartin2,B,3.25,,65.00
"O'Neil, Sam",1104,20260004,soneil,B,,,
"Student, Test",1199,,0123456789abcdef0123456789abcdef01234567,A,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 501,Zoé Lefèvre,zoe@example.org,Submitted for grading,,100.00,Yes,\
"Monday, 2 February 2026, 11:30 PM",-,
Participant 502,Loïc Martin,LMartin@example.org,Submitted for grading - 2 hours late,,100.00,Yes,\
"Tuesday, 3 February 2026, 1:59 AM",-,
Participant 503,Loïc Martin,lmartin2@example.org,No submission,,100.00,Yes,-,-,
"""
FEUILLE = """\
Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,La note peut être modifiée,\
Dernière modification (travail remis),Dernière modification (note),Feedback par commentaires
Participant501,Zoé Lefèvre,zoe@example.org,Remis pour évaluation,,"20,00",Oui,"lundi 2 février 2026, 23:30",-,
Participant502,Loïc Martin,lmartin@example.org,Remis pour évaluation - 2 heures en retard,,"20,00",Oui,\
"mardi 3 février 2026, 01:59",-,
Participant503,Loïc Martin,lmartin2@example.org,Pas de travail remis,,"20,00",Oui,-,-,
"""
TABELLE = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet
Teilnehmer/in501,Zoé Lefèvre,zoe@example.org,Abgegeben,,"20,00",Ja,"Montag, 2. Februar 2026, 23:30",-
Teilnehmer/in502,Loïc Martin,lmartin@example.org,Abgegeben,,"20,00",Ja,-,-
Teilnehmer/in503,Loïc Martin,lmartin2@example.org,Keine Abgabe,,"20,00",Ja,-,-
"""
GRADEBOOK = """\
First name,Last name,ID number,Email address,Assignment: PS 1 (Real),Assignment: PS 1 (Percentage)
Zoé,Lefèvre,00417,zoe@example.org,-,-
Loïc,Martin,00418,lmartin@example.org,-,-
Loïc,Martin,,lmartin2@example.org,-,-
"""


def zipped(files, day=1):
    """From contents by name or by `ZipInfo`."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name, (2026, 3, day, 12, 0, 0)) if isinstance(name, str) else name
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
