"""What makes a hit, and what makes a miss."""

import shutil

import pytest

SOURCE = """template <class T> __global__ void fill(T* x) {
  *x = VALUE;
}
"""
BASE = {
    "source": SOURCE,
    "name": "/tmp/tmpa1b2/fill.cu",
    "options": ["-arch=sm_80", "-DVALUE=1", "-I/opt/first/include"],
    "headers": {"a.h": "// a", "b.h": "// b"},
    "expressions": ["fill<int>", "fill<float>"],
}
INCLUDING = '#include "value.h"\nextern "C" __global__ void fill(int* x) { *x = VALUE; }'
COMPILE_FAILED = 6


def including(*folders, source=INCLUDING, **more):
    return {
        "source": source,
        "options": ["-arch=sm_80", *(f"-I{name}" for name in folders)],
        **more,
    }


def test_recording_and_replay_give_what_the_real_compiler_gives(app):
    plain = app.plain(BASE, {"call": "query"})
    assert plain.results[0]["fill<int>"] == "_Z4fillIiEvPT_"
    recorded = app.record(BASE)
    assert recorded.results == plain.results[:1]
    assert "Recorded 1 NVRTC compile in app.kpk" in recorded.messages
    # The versions were recorded although that run did not ask for them.
    assert app.replay(BASE, {"call": "query"}) == (plain.results, "")


def test_keys_ignore_what_does_not_change_the_code(app):
    variants = [
        {"name": "/tmp/tmpzz99/other.cu"},
        {"name": ""},
        {"source": SOURCE.replace("\n", "\r\n")},
        {"options": ["--gpu-architecture=sm_80", "-DVALUE=1", "-I", "/moved", "-I/more"]},
        {"options": [*BASE["options"], "--pch"]},
        {"headers": {"b.h": "// b", "a.h": "// a"}},
        {"expressions": ["fill<float>", "fill<int>"]},
    ]
    recorded = app.record(BASE)
    replayed = app.replay(*({**BASE, **variant} for variant in variants))
    assert replayed == (recorded.results * len(variants), "")


def test_any_other_difference_is_a_miss_that_says_what_differs(app):
    variants = [
        ({"source": "\n" + SOURCE}, "the source differs"),
        ({"headers": {"a.h": "// A", "b.h": "// b"}}, "the source differs"),
        ({"options": ["-arch=sm_80", "-DVALUE=2"]}, "now with -DVALUE=2; recorded with -DVALUE=1"),
        ({"options": [*BASE["options"], "--use_fast_math"]}, "now with --use_fast_math"),
        ({"options": ["-arch=sm_90", "-DVALUE=1"]}, "only for sm_80; add --target sm_90"),
        ({"expressions": ["fill<int>"]}, "recorded with fill<float>"),
    ]
    app.record(BASE, {"source": "__global__ void unrelated() {}", "name": "unrelated.cu"})
    replayed = app.replay(*({**BASE, **variant} for variant, _ in variants))
    for result, (_, reason) in zip(replayed.results, variants, strict=True):
        assert result["status"] == COMPILE_FAILED
        assert "fill.cu (fill)" in result["log"]
        assert "unrelated" not in result["log"]
        assert reason in result["log"]
        assert reason in replayed.messages
    assert "The pack missed 6 requests" in replayed.messages


def test_a_name_counts_if_the_source_uses_it(app):
    call = {"source": "__device__ char name[] = __FILE__;", "name": "one.cu"}
    app.record(call)
    replayed = app.replay(call, {**call, "name": "two.cu"})
    assert [result["status"] for result in replayed.results] == [0, COMPILE_FAILED]


def test_a_failed_compile_replays_with_its_log_though_the_pack_has_no_source(app):
    call = {"source": "__global__ void broken() {\n  secret_name += 12345;\n}", "name": "/a/b.cu"}
    plain = app.plain(call)
    assert "secret_name += 12345" in plain.results[0]["log"]
    assert app.record(call).results == plain.results
    assert app.replay(call) == (plain.results, "")

    # A stored log refers to the request's name and text, so it follows those of a later request.
    renamed = {**call, "name": "c.cu"}
    assert app.replay(renamed).results == app.plain(renamed).results


def test_a_line_of_a_header_is_left_out_of_the_stored_log(app):
    app.write({"include/value.h": "int secret = 12345 +;"})
    assert "12345" in app.record(including("include")).results[0]["log"]
    log = app.replay(including("include")).results[0]["log"]
    assert "value.h(1): error" in log
    assert "12345" not in log


@pytest.mark.parametrize(
    ("changes", "culprit"),
    [
        ({}, None),
        ({"b/value.h": '#include "inner/first.h"\r\n'}, None),
        ({"c/value.h": "#define VALUE 2"}, None),
        ({"b/value.h": "#define VALUE 2"}, "b/value.h"),
        ({"c/last.h": "#define VALUE 2"}, "c/last.h"),
        ({"a/value.h": "#define VALUE 2"}, "a/value.h"),
        ({"value.h": "#define VALUE 2"}, "é/value.h"),
        ({"b/inner/last.h": "#define VALUE 2"}, "b/inner/last.h"),
        ({"c/optional.h": ""}, "c/optional.h"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_a_header_is_a_miss_exactly_when_it_would_change_the_compile(app, changes, culprit):
    app.write(
        {
            "b/value.h": '#include "inner/first.h"\n',
            "b/inner/first.h": '#if !__has_include(<optional.h>)\n#include "last.h"\n#endif\n',
            "c/last.h": "#define VALUE 1\n",
            "nvcc.cu": INCLUDING,
        }
    )
    call = including("a", "b", "c")
    both = ["sh", "-c", '"$@" && nvcc -ptx -Ia -Ib,c nvcc.cu', "sh", *app.client(call)]
    recorded = app.outcome(app.record_command(*both))

    app.write(changes)
    replayed = app.outcome(app.replay_command(*both, status=0 if culprit is None else 1))
    if culprit is None:
        assert replayed == (recorded.results, "")
    else:
        assert f"{culprit} is not as it was" in replayed.results[0]["log"]
        assert "The pack missed 2 requests" in replayed.messages


def test_the_order_of_folders_counts_where_it_picks_another_header(app):
    app.write({"value.h": "#define VALUE 1", "a/value.h": "#define VALUE 2"})
    source = INCLUDING.replace('"value.h"', "<value.h>")
    calls = [including(*folders, source=source) for folders in (["a", "."], [".", "a"])]
    recorded = app.record(calls[0])
    replayed = app.replay(*calls).results
    assert replayed[:1] == recorded.results
    assert "value.h is not as it was" in replayed[1]["log"]


def test_a_header_that_is_included_by_its_full_path_is_checked_too(app):
    app.write({"../elsewhere.h": "#define VALUE 1"})
    call = including(source=INCLUDING.replace("value.h", str(app.folder.parent / "elsewhere.h")))
    assert app.record(call).results == app.replay(call).results
    app.write({"../elsewhere.h": "#define VALUE 2"})
    assert "elsewhere.h is not as it was" in app.replay(call).messages


def test_headers_may_move_or_be_absent(app):
    app.write({"old/value.h": "#define VALUE 1"})
    recorded = app.record(including("old"))
    (app.folder / "old").rename(app.folder / "new")
    assert app.replay(including("new"), including("old")) == (recorded.results * 2, "")


def test_a_header_is_checked_again_when_the_application_rewrites_it(app):
    def with_value(value):
        write = {"call": "write", "path": "value.h", "text": f"#define VALUE {value}"}
        return [write, including()]

    recorded = app.record(*with_value(1), *with_value(2)).results
    assert recorded[1] != recorded[3]
    replayed = app.replay(*with_value(2), *with_value(1), *with_value(3)).results
    assert (replayed[1], replayed[3]) == (recorded[3], recorded[1])
    assert replayed[5]["status"] == COMPILE_FAILED


def test_absent_headers_are_told_apart_by_their_folders_or_not_at_all(app):
    app.write({"fast/value.h": "#define VALUE 1", "exact/value.h": "#define VALUE 2"})
    recorded = app.record(including("fast"), including("exact"))
    shutil.rmtree(app.folder / "fast")
    shutil.rmtree(app.folder / "exact")
    replayed = app.replay(including("fast"), including("exact"), including("other")).results
    assert replayed[:2] == recorded.results
    assert "2 times with different headers" in replayed[2]["log"]


def test_after_an_edit_and_an_append_the_newer_header_is_meant(app):
    app.write({"include/value.h": "#define VALUE 1"})
    old = app.record(including("include"))
    app.write({"include/value.h": "#define VALUE 2"})
    new = app.record(including("include"), flags=["--append"])

    app.write({"include/value.h": "#define VALUE 1"})
    assert app.replay(including("include")).results == old.results
    shutil.rmtree(app.folder / "include")
    assert app.replay(including("include")).results == new.results != old.results


def test_precompiled_headers_do_not_hide_what_a_compile_reads(app):
    app.write({"include/value.h": "#define VALUE 1"})
    calls = [including("include", source=INCLUDING + "\n" * count) for count in (1, 2)]
    for call in calls:
        call["options"].append("--pch")
    app.record(*calls)
    assert [item["headers"] for item in app.inspect()["recordings"]] == [["value.h"]] * 2


def test_fallback_compiles_a_miss_and_reports_it(app):
    other = {**BASE, "options": ["-arch=sm_80", "-DVALUE=2"]}
    app.record(BASE)
    replayed = app.replay(BASE, other, fallback=True)
    assert replayed.results == app.plain(BASE, other).results
    assert "The pack missed 1 request." in replayed.messages
    assert "A real compiler was used" in replayed.messages


def test_fallback_with_no_compiler_is_a_miss(app, needs_hiding):
    app.record(BASE)
    command = [*app.hidden, app.program, "run", "app.kpk", "--fallback", "--"]
    done = app.execute(*command, *app.client({"source": "__global__ void other() {}"}))
    assert "nothing to fall back on" in app.outcome(done).results[0]["log"]
