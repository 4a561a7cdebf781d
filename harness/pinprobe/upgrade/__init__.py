"""`compare`: the candidates, and the pins and rewrites that take a project to one."""
