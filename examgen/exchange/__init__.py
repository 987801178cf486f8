"""Teachers' tables, and the formats of Moodle and Canvas."""
