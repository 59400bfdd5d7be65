"""What programs may rely on, as lines of text. An addition to Bergy changes no line."""

import inspect
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

from support.command import ROOT

INCLUDES = [f"-I{ROOT}/include", f"-I{ROOT}/src", "-std=c++23"]
TARGET = "x86_64-conda-linux-gnu"


def python_call_facts(name, function):
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return
    for place, one in enumerate(parameters):
        is_positional = one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
        yield f"{name} takes {one.name}" + (f" at {place}" if is_positional else "")
        if isinstance(one.default, str | int | float | tuple | None):
            yield f"{name} has {one.name}={one.default!r}"
    is_variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    names = [one.name for one in parameters if one.kind not in is_variadic]
    needed = {one.name for one in parameters if one.default is one.empty} & set(names)
    # The longer lists keep an old line true when an argument becomes optional.
    for count in range(len(names) + 1):
        yield f"{name} is content with ({', '.join(sorted(needed | set(names[:count])))})"


def python_facts(name, value):
    yield name
    if inspect.isroutine(value):
        yield from python_call_facts(name, value)
    if not inspect.isclass(value) or not value.__module__.startswith("bergy"):
        return
    for base in value.__mro__[1:-1]:
        if not base.__module__.startswith("bergy._"):
            yield f"{name} is a {base.__name__}"
    for owner in (base for base in value.__mro__ if base.__module__.startswith("bergy")):
        yield from (
            f"{name}.{field}" for field in inspect.get_annotations(owner) if field[0] != "_"
        )
        for member, inner in vars(owner).items():
            is_protocol = member.endswith("__") and inspect.isfunction(inner)
            if member[0] != "_" or (is_protocol and member != "__init__"):
                yield from python_facts(f"{name}.{member}", getattr(value, member))


def python_surface():
    import bergy

    # Only its signatures are read, so PySpark need not be there.
    absent = {"bergy._spark_types": mock.Mock()}
    with mock.patch("bergy._optional.need"), mock.patch.dict(sys.modules, absent):
        modules = {"bergy": vars(bergy), "bergy.spark": runpy.run_module("bergy.spark")}
    return {
        fact
        for module, members in modules.items()
        for name in members["__all__"]
        for fact in python_facts(f"{module}.{name}", members[name])
    }


def command_surface():
    """Each command and option that the help shows, and whether an option takes a value."""

    def help_of(*words):
        return subprocess.check_output(["bergy", *words, "--help"], text=True)

    facts = set()
    listed = help_of().partition("\nCOMMANDS:")[2].partition("\n\n")[0]
    for words in [(), *((name,) for name in re.findall(r"^  (\w+) ", listed, re.MULTILINE))]:
        command = " ".join(["bergy", *words])
        facts.add(command)
        for names, value in re.findall(
            r"^ +((?:-[-\w]+,? +)*-[-\w]+)( \S)?", help_of(*words), re.M
        ):
            for name in names.replace(",", " ").split():
                facts.add(f"{command} {name}" + (" VALUE" if value else ""))
    return facts


def route_surface(server):
    """The console's routes are not promised."""
    facts = set(server.call("GET", "/v1/config")["endpoints"])
    for path in ("/healthz", "/metrics", "/v1/config", "/v1/oauth/tokens", "/v1/bergy/pins"):
        methods = server.send("PATCH", path).headers.get("Allow", "")
        facts |= {f"{method} {path}" for method in re.findall(r"\w+", methods)}
    return facts


def cpp_call_facts(node, scope, owner):
    """A call with each number of arguments that it takes."""
    parameters = [inner for inner in node.get("inner", []) if inner["kind"] == "ParmVarDecl"]
    arguments = [f"some<{one['type']['qualType']}>()" for one in parameters]
    signature = node["type"]["qualType"]
    result, callee = signature.partition("(")[0].strip(), node["name"]
    if node["kind"] == "CXXConstructorDecl":
        result = callee
    elif owner:
        constness = "const " if "const" in signature.rpartition(")")[2] else ""
        callee = f"some<{constness}{owner}&>().{callee}"
    for count in range(sum("init" not in one for one in parameters), len(parameters) + 1):
        yield scope, result, f"{callee}({', '.join(arguments[:count])})"


def cpp_facts(node, scope, owner=None):
    """(scope, type, expression): in that scope, the expression compiles and has that type."""
    kind, name, inner = node["kind"], node.get("name", ""), node.get("inner", [])
    if node.get("isImplicit") or node.get("explicitlyDeleted") or not name:
        return
    if kind == "NamespaceDecl":
        for child in inner:
            yield from cpp_facts(child, f"namespace {scope.partition(' ')[2]}::{name}")
    elif kind == "EnumDecl":
        cases = (child["name"] for child in inner if child["kind"] == "EnumConstantDecl")
        yield from ((scope, name, f"{name}::{case}") for case in cases)
    elif kind == "CXXRecordDecl" and node.get("completeDefinition"):
        own_scope, fields = f"class {scope.partition(' ')[2]}::{name}", []
        is_public = node["tagUsed"] == "struct"
        for child in inner:
            if child["kind"] == "AccessSpecDecl":
                is_public = child["access"] == "public"
            elif is_public and child["kind"] == "FieldDecl":
                fields.append(f".{child['name']} = some<{child['type']['qualType']}>()")
                yield own_scope, child["type"]["qualType"], f"some<{name}>().{child['name']}"
            elif is_public:
                yield from cpp_facts(child, own_scope, name)
        # Designated initialisers depend on the order.
        if len(fields) > 1 and node["definitionData"].get("isAggregate"):
            yield own_scope, name, f"{name}{{{', '.join(fields)}}}"
    elif kind in ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl"):
        if not node.get("explicitlyDefaulted") and "State>" not in node["type"]["qualType"]:
            yield from cpp_call_facts(node, scope, owner)
    elif kind == "TypeAliasDecl":
        yield scope, f"{name}&&", f"some<{name}>()"
    elif kind == "VarDecl":
        yield scope, node["type"]["qualType"], name


def public_headers():
    return "".join(f'#include "{path}"\n' for path in sorted(ROOT.glob("include/bergy/*.h")))


def cpp_surface():
    """From Clang's reading of the headers, so it needs the Clang that `./dev lint` installs."""
    clang = max(Path(os.environ["BERGY_CACHE"]).glob("clang-*/bin/clang++-*"))
    toolchain = os.environ["BERGY_ENV"]
    flags = [f"--target={TARGET}", f"--gcc-toolchain={toolchain}", "--no-default-config"]
    flags += [f"--sysroot={toolchain}/{TARGET}/sysroot", "-fsyntax-only", "-xc++", "-"]
    flags += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=bergy"]

    def facts_of(source):
        dump = subprocess.check_output([clang, *INCLUDES, *flags], input=source, text=True)
        nodes = json.loads("[" + dump.replace("\n}\n{", "\n},\n{") + "]")
        facts = (fact for node in nodes for fact in cpp_facts(node, "namespace "))
        return {" | ".join(fact).replace(" ::bergy", " bergy", 1) for fact in facts}

    # Those are helpers of the other headers.
    return facts_of(public_headers()) - facts_of('#include "base/text.h"')


def broken_cpp_facts(facts):
    """By the compiler that builds Bergy."""
    source = public_headers() + 'template <typename T> T&& some();\n#line 1 "facts"\n'
    for number, fact in enumerate(facts):
        scope, result, expression = fact.split(" | ")
        kind, name = scope.split()
        check = f"static_assert(std::is_same_v<decltype({expression}), {result}>);"
        if kind == "class":
            check, name = f"struct Check{number} : {name} {{ {check} }};", name.rpartition("::")[0]
            name = "bergy::update" if name.startswith("bergy::update") else "bergy"
        source += f"namespace {name} {{ {check} }}\n"
    command = [f"{TARGET}-g++", *INCLUDES, "-fsyntax-only", "-w", "-xc++", "-"]
    compiled = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    lines = sorted({int(line) for line in re.findall(r"^facts:(\d+):", compiled.stderr, re.M)})
    assert lines or compiled.returncode == 0, compiled.stderr
    return [facts[line - 1] for line in lines]
