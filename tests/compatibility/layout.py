"""Prints a C program that prints the place of each field, and the value of each enumerator, that
a header names: layout.py HEADER."""

import re
import sys
from pathlib import Path

header = re.sub(r"/\*.*?\*/", "", Path(sys.argv[1]).read_text(), flags=re.DOTALL)
numbers = []
for kind, body, name in re.findall(r"typedef (struct|enum) \{(.*?)\} (\w+);", header, re.DOTALL):
    numbers.append(f"sizeof({name})")
    if kind == "enum":
        numbers += re.findall(r"TERRACE_\w+", body)
        continue
    for field in re.findall(r"(\w+)(?:\[[^]]*\])?[,;]", body):
        if field != "reserved":
            numbers += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]

print("#include <stdio.h>\n#include <terrace.h>\nint main(void) {")
for number in numbers:
    print(f'    printf("{number} %ld\\n", (long)({number}));')
print("}")
