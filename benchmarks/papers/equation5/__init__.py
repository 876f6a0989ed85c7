"""The two solvers of Equation 5, against each other and against an exact one."""
