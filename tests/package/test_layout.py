"""Has the C compiler check the binding's declarations against terrace.h."""

import ctypes
import re
import subprocess
import unittest
from pathlib import Path

from terrace import _c

ROOT = Path(__file__).resolve().parents[2]
HEADERS = [ROOT / "common/terrace.h", *ROOT.glob("[cd]*/*/api.h")]
TEXT = re.sub(r"/\*.*?\*/", "", "".join(header.read_text() for header in HEADERS), flags=re.S)
SCALARS = {
    "?": "bool", "c": "char", "d": "double", "i": "int", "I": "unsigned", "l": "long",
    "L": "unsigned long", "q": "long long", "Q": "unsigned long long",
}


def c_name(struct):
    return "terrace" + re.sub("[A-Z]", lambda match: "_" + match[0].lower(), struct.__name__)


STRUCTS = {c_name(struct): struct for struct in _c.Struct.__subclasses__()}


def body(kind, name):
    return re.search(rf"typedef {kind} {{([^}}]*)}} {name};", TEXT)[1]


def has_type(member, kind):
    if issubclass(kind, ctypes.Array):
        return has_type(member + "[0]", kind._type_)
    if kind is ctypes.c_void_p:
        return f"__builtin_classify_type({member}) == __builtin_classify_type((void *)0)"
    if kind is ctypes.c_int:  # or an enumeration, which compilers make unsigned
        return f"_Generic({member}, int: 1, unsigned: 1, default: 0)"
    name = c_name(kind) if issubclass(kind, _c.Struct) else SCALARS[kind._type_]
    return f"_Generic({member}, {name}: 1, default: 0)"


class Layout(unittest.TestCase):
    def assert_compiles(self, claims):
        source = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
        source = "".join(f'#include "{header}"\n' for header in HEADERS) + source
        command = ["cc", "-fsyntax-only", "-I", ROOT, "-x", "c", "-"]
        result = subprocess.run(command, input=source, text=True, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_structs(self):
        self.assertEqual(set(STRUCTS), set(re.findall(r"typedef struct {[^}]*} (\w+);", TEXT)))
        claims = []
        for name, struct in STRUCTS.items():
            declared = re.findall(r"(\w+)(?:\[[^]]*\])?[,;]", body("struct", name))
            self.assertEqual([field for field, _ in struct._fields_], declared)
            claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            for field, kind in struct._fields_:
                member = f"(({name} *)0)->{field}"
                claims.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
                claims += [f"sizeof({member}) == {ctypes.sizeof(kind)}", has_type(member, kind)]
        self.assert_compiles(claims)

    def test_constants(self):
        enums = {
            kind: [f"TERRACE_{kind}_{word}".upper() for word in words]
            for kind, words in _c.CHOICES.items()
        }
        enums["status"] = [
            f"TERRACE_{'ERROR_' if value else ''}{_c.Status(value).name}"
            for value in range(len(_c.Status))
        ]
        enums["item_kind"] = [f"TERRACE_ITEM_{kind.name}" for kind in _c.ItemKind]
        enums["sample_type"] = [
            f"TERRACE_{dtype.kind.upper()}{8 * dtype.itemsize}" for dtype in _c.SAMPLE_TYPES
        ]
        claims = [
            f"TERRACE_{name} == {getattr(_c, name)}"
            for name in ("MAX_NAME", "MAX_NODATA", "MAX_VIEWS")
        ]
        for kind, names in enums.items():
            declared = re.findall(r"TERRACE_\w+", body("enum", "terrace_" + kind))
            self.assertEqual(names, declared)
            claims += [f"{name} == {value}" for value, name in enumerate(names)]
        self.assert_compiles(claims)

    def test_functions(self):
        types = {name + " *": ctypes.POINTER(struct) for name, struct in STRUCTS.items()}
        types.update({
            "void": None, "int": ctypes.c_int, "terrace_status": ctypes.c_int,
            "terrace_layer": ctypes.c_int,
            "double": ctypes.c_double, "size_t": ctypes.c_size_t, "void *": ctypes.c_void_p,
            "char *": ctypes.c_char_p, "uint8_t *": ctypes.c_void_p, "bool": ctypes.c_bool,
            "uint16_t *": ctypes.c_void_p, "float *": ctypes.c_void_p, "int64_t": ctypes.c_int64,
            "double *": ctypes.POINTER(ctypes.c_double),
            "int *": ctypes.POINTER(ctypes.c_int), "int64_t *": ctypes.POINTER(ctypes.c_int64),
        })
        for coder in re.findall(r"typedef struct (\w+) \w+;", TEXT):
            types.update({coder + " *": ctypes.c_void_p, coder + " **": ctypes.POINTER(_c.Handle)})
        for name, signature in _c.FUNCTIONS.items():
            prototype = rf"TERRACE_API ([\w *]+)terrace_{name}\(([^)]*)"
            result, arguments = re.search(prototype, TEXT).groups()
            words = [result] + re.findall(r"(\w[\w ]* \**)\w+", arguments)
            declared = tuple(types[word.replace("const ", "").strip()] for word in words)
            self.assertEqual(signature, declared, name)
