from benchmarks import commands


def test_every_command_format_and_public_function_is_timed():
    assert not commands.untimed()


def test_what_no_benchmark_times_is_named(monkeypatch):
    for table, step in (("COMMANDS", "labels list"), ("CALLS", "watches(w)")):
        monkeypatch.setattr(commands, table, getattr(commands, table).replace(step, ""))
    monkeypatch.setitem(commands.TIMED_ELSEWHERE, "serve", "nowhere")
    assert commands.untimed() == {"labels list", "watches", "serve"}
