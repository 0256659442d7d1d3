"""What the checks of attributes and pipelines share: where GCC and machdesc are, and a port's files."""
import functools, json, os, subprocess, sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
MACHDESC = os.path.abspath(os.environ.get("MACHDESC", HERE.parent / "target/release/machdesc"))


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="latin-1", **options)
    if done.returncode:
        sys.exit(f"{command[0]} failed with status {done.returncode}:\n{done.stderr[:2000]}")
    return done.stdout


@functools.cache
def source():
    return Path(run(HERE / "gcc-source").strip())


def description(port):
    """The arguments that name a port's description."""
    rows = (line.split("\t") for line in (HERE / "inputs.tsv").read_text().splitlines())
    _, files, modes = next((row for row in rows if row[0] == port), None) or sys.exit(f"no port {port}")
    return [source() / name for name in files.split()] + (["--modes", source() / modes] if modes else [])


def build(port):
    """The folder in which GCC's generators have run for a port. They are built on first use."""
    folder = source().parent / port / "gcc"
    if not (folder / "definitions.jsonl").exists():
        run(HERE / "build-reference", port, folder.parent / "answers")
    return folder


def compile_against(folder, program, output, *flags):
    """Compiles a C++ program that includes what GCC generated in `folder`."""
    paths = [folder, source() / "gcc", source() / "include", source() / "libcpp/include"]
    run("g++", "-w", "-DIN_GCC", "-DHAVE_CONFIG_H", *flags, *(f"-I{path}" for path in paths),
        "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", program, "-o", output)


def reservations(folder):
    """The insn reservations in GCC's order, each as its name and its file."""
    lines = (folder / "definitions.jsonl").read_text("latin-1").splitlines()
    found = (json.loads(line) for line in lines if '"define_insn_reservation"' in line)
    return [(it["rtx"]["args"][0], it["file"]) for it in found]
