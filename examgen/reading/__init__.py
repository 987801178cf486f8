"""Reading what students type: numbers, choices and formulas. Judging it is done elsewhere."""
