"""The host's compilers and linker, as run-time builds call them."""

import json
import shutil
import sys
from pathlib import Path

import pytest

MAIN = """#include <stdio.h>
#include "value.h"
int twice(int);
int main(void) { printf("%d\\n", twice(VALUE)); }
"""
FILES = {
    "main.c": MAIN,
    "parts/twice.c": '#include "factor.h"\nint twice(int x) { return FACTOR * x; }\n',
    "parts/factor.h": "#define FACTOR 2\n",
    "include/value.h": "#define VALUE 21\n",
}
NINJA = """rule compile
  command = $cc -MMD -MF $out.d -I "$$PWD/include" -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = $cc $in -o $out
build main.o: compile main.c
build twice.o: compile parts/twice.c
build program: link main.o twice.o
"""
BUILT = ("*.o", "*.d", "*.so", "*.a", "program", "a.out", ".ninja_*")
BUILD = 'gcc -I"$PWD/include" main.c "$PWD/parts/twice.c" -o program && ./program'
PTX = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry idle() { ret; }\n"
STORED_BUILD = """cc -c -MD -I"$PWD/include" main.c && c++ -x c -c parts/twice.c &&
    ld -r main.o twice.o -o both.o && gcc both.o -lm "-Wl,-rpath,$PWD" && ./a.out &&
    ptxas -c -arch=sm_80 kernel.ptx -o one.cubin && nvlink -arch=sm_80 one.cubin -o all.cubin"""


def shell(text):
    return ["sh", "-c", text]


@pytest.mark.parametrize("compiler", ["gcc", "g++", "cc", "c++", "clang-19", "clang++-19"])
def test_ninja_builds_in_another_folder_with_no_compiler(app, compiler):
    app.write({**FILES, "build.ninja": f"cc = {compiler}\n{NINJA}"})
    build = shell("ninja >&2 && ./program")
    assert f"Recorded 3 {compiler.removesuffix('-19')} calls" in app.record_command(*build).stderr
    app.move(*BUILT)
    assert app.replay_bare(*build, flags=["--strict"]).stdout == "42\n"
    version = app.replay_bare(compiler, "--version").stdout
    assert version == app.execute(compiler, "--version").stdout

    # The rules that it wrote lead ninja to the header, which is a miss once it differs.
    assert "no work to do" in app.replay_bare("ninja").stdout
    app.write({"include/value.h": "#define VALUE 1\n"})
    assert "include/value.h is not as it was" in app.replay_bare("ninja", status=1).stderr
    (app.folder / "include/value.h").unlink()
    assert app.replay_bare(*build).stdout == "42\n"


@pytest.mark.parametrize(
    ("changed", "complaint"),
    [
        ({"parts/factor.h": "#define FACTOR 3"}, "parts/factor.h is not as it was"),
        ({"value.h": "#define VALUE 3"}, "value.h is not as it was"),
        ({"include/stdio.h": ""}, "include/stdio.h is not as it was"),
        ({"main.c": MAIN + "\n"}, "its files differ"),
    ],
)
def test_what_would_change_the_code_is_a_miss(app, changed, complaint):
    app.write(FILES)
    app.record_command(*shell(BUILD))
    app.move(*BUILT)
    app.write(changed)
    assert complaint in app.replay_bare(*shell(BUILD), status=1).stderr


def test_response_files_may_be_saved_on_windows_and_name_each_other(app):
    app.write({**FILES, "flags": "-Iinclude @more", "more": "main.c\nparts/twice.c"})
    app.record_command("gcc", "@flags")
    app.move(*BUILT)
    app.write({"flags": '\ufeff-I "include"\r\n@more\r\n', "main.c": MAIN.replace("\n", "\r\n")})
    assert app.replay_bare(*shell("gcc @flags && ./a.out")).stdout == "42\n"

    app.write({"more": "-DVALUE_TOO main.c parts/twice.c"})
    assert "now with -DVALUE_TOO" in app.replay_bare("gcc", "@flags", status=1).stderr
    app.write({"more": "@flags"})
    assert "more than 256 options files" in app.replay_bare("gcc", "@flags", status=1).stderr


def test_each_of_several_sources_gives_its_object_and_rules(app):
    app.write(FILES)
    command = ["gcc", "-c", "-MD", "-MP", "-Iinclude", "main.c", "parts/twice.c"]
    app.execute(*command)
    expected = {name: (app.folder / name).read_bytes() for name in ("main.o", "twice.o")}
    app.record_command(*shell(" ".join(command) + " && gcc -MM -MT it parts/twice.c"))
    app.move(*BUILT)

    app.replay_bare(*command)
    assert {name: (app.folder / name).read_bytes() for name in expected} == expected
    header = str(app.folder / "parts/factor.h").replace(" ", "\\ ")
    assert (
        app.folder / "twice.d"
    ).read_text() == f"twice.o: parts/twice.c \\\n {header}\n{header}:\n"
    listed = app.replay_bare("gcc", "-MM", "-MT", "it", "parts/twice.c").stdout
    assert listed == f"it: parts/twice.c \\\n {header}\n"


def test_the_folders_that_a_link_writes_down_move_with_the_application(app):
    app.write(FILES)
    build = """mkdir -p lib other && gcc -shared -fPIC parts/twice.c -o lib/libtwice.so &&
        cp lib/libtwice.so other/ && gcc -c -Iinclude main.c &&
        gcc main.o -Llib -ltwice "-Wl,-rpath,$PWD/lib" -o program && ./program &&
        gcc main.o "$PWD/other/libtwice.so" -o program && ./program"""
    app.record_command(*shell(build))
    app.move(*BUILT)
    assert app.replay_bare(*shell(build)).stdout == "42\n42\n"


def test_a_static_library_and_a_linker_script_count_by_content(app):
    app.write({**FILES, "exports": "{ global: main; local: *; };"})
    archive = shell("gcc -c parts/twice.c && ar rcsD libtwice.a twice.o")
    link = shell("gcc -Iinclude main.c -L. -ltwice -Wl,--version-script=exports && ./a.out")
    app.execute(*archive)
    app.record_command(*link)
    app.move(*BUILT)
    assert app.replay_bare(*link).stdout == "42\n"

    app.write({"parts/factor.h": "#define FACTOR 3"})
    app.execute(*archive)
    assert "a static library of its -l is not as it was" in app.replay_bare(*link, status=1).stderr
    (app.folder / "libtwice.a").unlink()
    app.write({"exports": "{ global: *; };"})
    assert "its files differ" in app.replay_bare(*link, status=1).stderr


def test_the_linker_by_itself(app):
    app.write({**FILES, "data": "bytes", "same data": "bytes"})
    build = """gcc -c -Iinclude main.c parts/twice.c && ld -r -o both.o main.o twice.o &&
        ld -r -b binary data -o data.o && gcc both.o -o program && ./program"""
    app.record_command(*shell(build))
    app.move(*BUILT)
    assert app.replay_bare(*shell(build)).stdout == "42\n"
    # Its symbols are named after the file.
    app.replay_bare("ld", "-r", "-b", "binary", "same data", "-o", "data.o", status=1)


def test_source_on_standard_input_and_questions_about_the_compiler(app):
    build = """echo 'int main() { return 7; }' | gcc -x c - -o program; ./program; echo $?
        gcc -dM -E -x c /dev/null | grep __GNUC__; gcc -dumpmachine"""
    recorded = app.record_command(*shell(build))
    app.move(*BUILT)
    assert recorded.stdout.startswith("7\n#define __GNUC__")
    assert app.replay_bare(*shell(build), flags=["--strict"]).stdout == recorded.stdout
    assert "its files differ" in app.replay_bare(*shell(build.replace("7", "8"))).stderr


def test_a_generated_header_counts_by_content_and_is_not_stored_precompiled(app):
    build = """echo "#define VALUE $2" >$1.h && g++ -x c++-header $1.h -o $1.h.gch &&
        echo 'int main() { return VALUE; }' >main.cpp && g++ -include $1.h main.cpp && ./a.out"""
    app.record_command(*shell(build), "sh", "a1" * 20, 5, status=5)
    assert (app.folder / "app.kpk").stat().st_size < 50_000
    app.move(*BUILT, "*.h", "*.gch")
    app.replay_bare(*shell(build), "sh", "b2" * 20, 5, status=5)
    assert "its files differ" in app.replay_bare(*shell(build), "sh", "b2" * 20, 6, status=1).stderr


def test_native_code_is_not_given_to_a_processor_that_lacks_its_instructions(app):
    if shutil.which("qemu-x86_64") is None:
        pytest.skip("needs qemu-user")
    app.write(FILES)
    native, portable = ("-c -march=native parts/twice.c", "-c parts/twice.c")
    app.record_command(*shell(f"gcc {native} && gcc {portable}"))
    app.replay_bare(*shell(f"gcc {native}"))

    older = 'qemu-x86_64 -cpu Nehalem "$(command -v gcc)"'
    app.replay_bare(*shell(f"{older} {portable}"))
    refusal = app.replay_bare(*shell(f"{older} {native}"), status=1).stderr
    assert "with -march=native on a processor that has aes, " in refusal.replace("adx, ", "")


def test_a_tool_of_which_nothing_was_recorded_is_left_alone(app):
    app.write(FILES)
    # Python links nothing with gcc and ld, to learn where a library is.
    finding = [sys.executable, "-c", "import ctypes.util; ctypes.util.find_library('absent')"]
    assert "Recorded nothing" in app.record_command(*finding).stderr
    assert app.inspect()["recorded_compilers"] == {}
    done = app.kernelpack("run", "app.kpk", "--", *shell(BUILD))
    assert (done.stdout, done.stderr) == ("42\n", "")

    # That holds for the linker beneath it too.
    app.record_command(*shell("g++ -c parts/twice.c && ld -r twice.o -o both.o"))
    done = app.kernelpack("run", "app.kpk", "--", *shell(BUILD))
    assert (done.stdout, done.stderr) == ("42\n", "")
    assert app.replay_bare(*finding, flags=["--strict"]).stderr == ""


def test_strict_fails_after_a_miss_that_the_application_survives(app):
    app.write(FILES)
    app.record_command("true")
    survives = shell(f"{BUILD}; exit $0")
    done = app.kernelpack("run", "--strict", "app.kpk", "--", *survives, 0, status=1)
    assert "It holds nothing from gcc" in done.stderr
    app.kernelpack("run", "--strict", "app.kpk", "--", *survives, 5, status=5)
    done = app.kernelpack("run", "--strict", "--fallback", "app.kpk", "--", *survives, 0, status=1)
    assert done.stdout == "42\n"


def test_a_variable_that_named_the_compiler_is_put_back(app):
    app.write(FILES)
    build = shell(BUILD.replace("gcc", '"$CC"'))
    app.record_command(*build, CC=shutil.which("clang-19"))
    app.move(*BUILT)
    assert app.replay_bare(*build, CC="/gone/clang-19").stdout == "42\n"


@pytest.mark.parametrize("flag", ["-save-temps", "-Wl,-Map,map", "--coverage"])
def test_a_command_with_other_outputs_runs_and_is_reported(app, flag):
    app.write(FILES)
    done = app.record_command(*shell(BUILD.replace("gcc", f"gcc {flag}")))
    assert done.stdout == "42\n"
    assert "cannot be recorded, because of" in done.stderr


def test_source_in_a_pipe_is_not_taken_for_a_query(app):
    done = app.record_command("bash", "-c", "gcc -E -P -x c <(echo one)")
    assert done.stdout == "one\n"
    assert "cannot be recorded, because of /dev/fd/" in done.stderr


def test_the_keys_of_programs_are_those_of_their_first_release(app):
    """The pack was recorded from this very command, and is never made again."""
    app.write({**FILES, "kernel.ptx": PTX})
    pack = Path(__file__).with_name("version1_programs.kpk")
    done = app.replay_bare(*shell(STORED_BUILD), flags=["--strict"], pack=pack)
    assert done.stdout == "42\n"


def test_a_failure_replays_with_its_message(app):
    app.write({"bad.c": "int x = ;"})
    plain = app.execute("gcc", "-c", "bad.c", status=1)
    app.record_command("gcc", "-c", "bad.c", status=1)
    assert app.replay_bare("gcc", "-c", "bad.c", status=1).stderr == plain.stderr


def test_a_pack_can_put_only_compilers_on_the_path(app):
    planting = """gcc --version && cd "$KERNELPACK_SESSION/settings/program" &&
        mkdir a-linux-b && touch python a-linux-b/c-gcc"""
    app.record_command(*shell(planting))
    listing = "import json, os; print(json.dumps(os.listdir(os.get_exec_path()[0])))"
    assert json.loads(app.replay_bare(sys.executable, "-c", listing).stdout) == ["gcc"]


def test_ranks_with_no_pack_build_each_step_once(app, redis):
    for rank in range(4):
        app.write({f"{rank}/{name}": text for name, text in FILES.items()})
    steps = "gcc -c -Iinclude main.c parts/twice.c && gcc main.o twice.o && ./a.out"
    ranks = f"""for rank in 0 1 2 3; do
        (cd $rank && "$0" run --fallback -- sh -c '{steps}' 2>messages) & done; wait"""
    done = app.execute(*shell(ranks), app.program, KERNELPACK_REMOTE=redis.url)
    messages = "".join(file.read_text() for file in app.folder.glob("*/messages"))
    assert done.stdout == "42\n" * 4
    assert messages.count("A real compiler was used") == 3
    assert messages.count("The shared store answered") == 9

    assert "Only --fallback" in app.kernelpack("run", "--", "true", status=2).stderr
