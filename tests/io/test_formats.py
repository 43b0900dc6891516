"""Binary and instrument formats: written by their own libraries, and real samples."""

import pickle
import sys
import wave

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat, wavfile

from sksignal import read_signal

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

DATA = np.random.default_rng(0).normal(size=(2, 200))
TIME = np.arange(200) / 250


def check(path, data=DATA, rate=250, names=None, **options):
    recording = read_signal(path, **options)
    assert_allclose(recording.data, np.atleast_2d(data), rtol=1e-5)
    assert (recording.sampling_rate, recording.channel_names) == (rate, names)
    assert_array_equal(read_signal(path, lazy=True, **options).data, recording.data)


def check_truncated(path):
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=rf"{path.name}: .*truncated"):
        read_signal(path)


@pytest.mark.parametrize("array", [DATA, DATA.T, DATA[0], DATA.astype(">f4")])
def test_npy(tmp_path, array):
    np.save(path := tmp_path / "run.npy", array)
    check(path, DATA[: array.ndim], rate=None)
    check(path, DATA[0], rate=None, channels=0)
    check_truncated(path)


def test_npz_and_named_fields(tmp_path):
    np.savez_compressed(path := tmp_path / "run.npz", a=DATA[0], b=DATA[1], fs=250)
    check(path, names=["a", "b"])
    check_truncated(path)
    np.save(
        path := tmp_path / "run.npy", np.rec.fromarrays([TIME, *DATA], names="t,a,b")
    )
    check(path, names=["a", "b"])


def test_numpy_refusals(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.savez(tmp_path / "objects.npz", a=np.array([{}]))
    np.save(tmp_path / "cube.npy", np.ones((2, 3, 4)))
    np.save(tmp_path / "complex.npy", np.fft.rfft(DATA))
    np.save(tmp_path / "hole.npy", np.where(TIME[7] == TIME, np.nan, DATA))
    with (tmp_path / "huge.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
        np.lib.format.write_array_header_1_0(file, header)
    for name, message in {
        "objects.npy": "pickled",
        "objects.npz": "pickled",
        "cube.npy": "at most two axes",
        "complex.npy": "spectrum",
        "hole.npy": "sample 7 is empty or NaN",
        "huge.npy": "limit of 4 GiB",
    }.items():
        with pytest.raises(ValueError, match=message):
            read_signal(tmp_path / name)


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    index = pd.date_range("2024-03-05", periods=200, freq="4ms", tz="Europe/Paris")
    frame = pd.DataFrame(DATA.T, index, ["a", "b"]).assign(state="worn")
    frame.to_parquet(path := tmp_path / "run.parquet")
    check(path, names=["a", "b"])
    check_truncated(path)


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_wav_is_scaled_to_full_range(tmp_path, width):
    scale = 2 ** (8 * width - 1)
    values = [int(v * scale) + scale * (width == 1) for v in (0, -1, 0.5, 0.25, 0, 0)]
    frames = b"".join(v.to_bytes(width, "little", signed=width > 1) for v in values)
    with wave.open(str(path := tmp_path / "run.wav"), "wb") as file:
        file.setparams((2, width, 250, 0, "NONE", ""))
        file.writeframes(frames)
    check(path, [[0, 0.5, 0], [-1, 0.25, 0]])


def test_float_wav(tmp_path):
    wavfile.write(path := tmp_path / "run.WAV", 250, DATA.T.astype(np.float32))
    check(path)
    check_truncated(path)


def save_v73(path, variables):
    """Write what MATLAB does: HDF5 behind a header, with the axes reversed."""
    h5py = pytest.importorskip("h5py")

    def store(group, items):
        for name, value in items.items():
            if isinstance(value, dict):
                store(group.create_group(name), value)
            elif isinstance(value, str):
                group[name] = np.array([[ord(c)] for c in value], np.uint16)
                group[name].attrs["MATLAB_class"] = np.bytes_("char")
            else:
                group[name] = np.atleast_2d(value).T
                group[name].attrs["MATLAB_class"] = np.bytes_("double")

    with h5py.File(path, "w", userblock_size=512) as file:
        store(file, variables)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=["v5", "v7", "v7.3"])
def mat(request, tmp_path):
    def write(**variables):
        if request.param == "v7.3":
            save_v73(tmp_path / "run.mat", variables)
        else:
            savemat(
                tmp_path / "run.mat", variables, do_compression=request.param == "v7"
            )
        return tmp_path / "run.mat"

    return write


def test_matlab(mat):
    check(mat(a=DATA[0], b=DATA[1], t=TIME, note="x" * 200), names=["a", "b"])
    check(mat(run={"x": DATA.T, "Fs": 250}, gain=[2.0]), names=["run.x[0]", "run.x[1]"])
    check(mat(m=np.c_[TIME, DATA.T]), names=["m[1]", "m[2]"])
    path = mat(out={"time": TIME, "signals": {"values": DATA[0]}})
    check(path, DATA[0], names=["out.signals.values"])
    check_truncated(path)


def test_matlab_candidates(mat):
    path = mat(slow={"x": DATA[0], "fs": 250}, fast={"x": DATA[1], "dt": 0.001})
    with pytest.raises(
        ValueError, match=r"'fast.x' \(200 samples at 1000 Hz.*channels="
    ):
        read_signal(path)
    check(path, DATA[0], names=["slow.x"], channels="slow")
    check(mat(X97_DE=DATA[0], X97_FE=DATA[1]), DATA[1], None, ["FE"], channels="*_FE")


def test_matlab_limits(mat, monkeypatch):
    nested = {"x": DATA}
    for _ in range(40):
        nested = {"inner": nested}
    with pytest.raises(ValueError, match="32 levels"):
        read_signal(mat(**nested))
    monkeypatch.setattr("sksignal.io._files.check_size.__defaults__", (50_000,))
    with pytest.raises(ValueError, match="limit"):
        read_signal(mat(run={"x": np.zeros(10_000)}))


def test_a_complex_matlab_variable_is_not_cut_to_its_real_part(tmp_path):
    savemat(tmp_path / "run.mat", {"x": np.fft.rfft(DATA[0])})
    with pytest.raises(ValueError, match="spectrum"):
        read_signal(tmp_path / "run.mat")


def test_matlab_cells_and_struct_arrays(tmp_path):
    sensors = np.array([(DATA[0], 250), (DATA[1], 250)], [("x", "O"), ("fs", "O")])
    cells = np.empty(2, object)
    cells[:] = list(DATA)
    savemat(path := tmp_path / "run.mat", {"s": sensors, "c": cells})
    check(path, names=["s[0].x", "s[1].x"], channels="s*.x")
    check(path, DATA[1], names=["c[1]"], channels="c[1]")


def test_tdms(tmp_path):
    nptdms = pytest.importorskip("nptdms")

    def write(*channels):
        with nptdms.TdmsWriter(tmp_path / "run.tdms") as writer:
            writer.write_segment([nptdms.ChannelObject(*c) for c in channels])
        return tmp_path / "run.tdms"

    step = {"wf_increment": 0.004}
    check(write(("g", "Time", TIME), ("g", "a", DATA[0])), DATA[0], names=["a"])
    path = write(("g", "a", DATA[0], step), ("g", "b", DATA[1], {"wf_increment": 0.1}))
    with pytest.raises(ValueError, match=r"250 Hz.*10 Hz.*channels="):
        read_signal(path)
    with pytest.raises(ValueError, match="spectrum"):
        read_signal(write(("g", "a", DATA[0], step | {"wf_xunit_string": "Hz"})))
    path = write(("g", "a", DATA[0], step), ("h", "a", DATA[1], step))
    check(path, DATA[1], names=["h/a"], channels="h")
    check_truncated(path)


@pytest.mark.parametrize("binary", [0, 1])
def test_uff(tmp_path, binary):
    pyuff = pytest.importorskip("pyuff")
    path = tmp_path / "run.uff"
    for direction, values in zip((1, -3), DATA, strict=True):
        function = {
            "type": 58,
            "binary": binary,
            "func_type": 1,
            "data": values,
            "x": TIME,
        }
        function |= {"rsp_node": 7, "rsp_dir": direction, "ref_node": 0, "ref_dir": 0}
        function |= {"abscissa_spacing": 1, "abscissa_spec_data_type": 17}
        pyuff.UFF(str(path)).write_sets(function | {"orddenom_spec_data_type": 0})
    check(path, names=["7+X", "7-Z"])
    check_truncated(path)


def test_lvm_segments_are_joined_and_no_pickle_is_touched(tmp_path):
    pytest.importorskip("lvm_read")
    text = (
        "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t,\nX_Columns\tOne\n"
    )
    text += "***End_of_Header***\t\n"
    for part in (slice(100), slice(100, None)):
        text += (
            "\t\nChannels\t2\t\t\nDelta_X\t0,004\t0,004\t\n***End_of_Header***\t\t\t\n"
        )
        text += "X_Value\ta\tb\tComment\n"
        rows = pd.DataFrame(np.c_[TIME, DATA.T][part])
        text += rows.to_csv(sep="\t", decimal=",", header=False, index=False)
    (path := tmp_path / "run.lvm").write_text(
        text.replace("\n0,2\t", "\n\n0,2\t") + "\n\n"
    )
    (tmp_path / "run.lvm.pkl").write_bytes(pickle.dumps("stale"))
    check(path, names=["a", "b"])
    assert pickle.loads((tmp_path / "run.lvm.pkl").read_bytes()) == "stale"


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [
        ("a.tdms", "nptdms", "npTDMS"),
        ("a.lvm", "lvm_read", "lvm_read"),
        ("a.uff", "pyuff", "pyuff"),
        ("a.xlsx", "python_calamine", "python-calamine"),
        ("a.parquet", "pyarrow.parquet", "pyarrow"),
    ],
)
def test_a_missing_reader_names_its_package(
    tmp_path, monkeypatch, name, module, package
):
    (tmp_path / name).write_text("x")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"pip install {package}$"):
        read_signal(tmp_path / name)


@pytest.mark.parametrize(
    "suffix",
    ["mat", "wav", "npy", "npz", "tdms", "lvm", "uff", "xlsx", "parquet", "h5"],
)
def test_a_file_of_another_kind_is_named(tmp_path, suffix):
    (path := tmp_path / f"run.{suffix}").write_bytes(bytes(range(256)) * 4)
    with pytest.raises((ValueError, ImportError), match=path.name):
        read_signal(path)


@pytest.mark.parametrize(
    ("name", "shape", "rate", "first"),
    [
        ("DS1054Z-A.csv", (4, 1200), 2e9, 3.28),
        ("DS1102E-B.csv", (1, 600), 5e7, 4.4),
        ("DS1052E.csv", (2, 8192), 5e8, 1.72),
        ("short.lvm", (2, 10), 25_600, 0.914018),
        ("multi_time_column.lvm", (2, 3), 51_200, -0.035229),
        ("big_endian.tdms", (2, 3500), 1000, 0),
        ("raw1.tdms", (7, 2000), 50_000, -0.184027),
        ("Sample_UFF58b_bin.uff", (1, 79_292), 65_536, -0.0147553),
        ("time-history-not-all-columns-filled.uff", (1, 13), 20_000, -3.81956),
        ("scipy_test-8000Hz-le-2ch-1byteu.wav", (2, 800), 8000, 0.0625),
        ("scipy_test-8000Hz-le-3ch-5S-24bit.wav", (3, 5), 8000, -1),
        ("cwru_105.mat", (3, 121_265), None, -0.0830043),
    ],
)
def test_real_files(data_dir, name, shape, rate, first):
    recording = read_signal(data_dir / "formats" / name)
    assert (recording.shape, recording.sampling_rate) == (shape, rate)
    assert recording.data[0, 0] == pytest.approx(first, rel=1e-5)
    assert recording.conditions == ({"rpm": 1797} if "cwru" in name else {})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("beam_frf_P-62.txt", "spectrum.*time_column=None"),
        ("with_comments.lvm", "uneven.*sampling_rate="),
        ("sample_dataset58_psd.uff", "spectrum"),
        ("mat73_testfile1.mat", "data.arr_double.*secondvar.*channels="),
    ],
)
def test_real_files_that_are_refused(data_dir, name, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_signal(data_dir / "formats" / name)


def test_the_named_option_settles_a_real_file(data_dir):
    spectrum = read_signal(data_dir / "formats/beam_frf_P-62.txt", time_column=None)
    assert spectrum.shape == (3, 6400)
    assert_array_equal(spectrum.data[:, 1], [0.625, -78.262, -41.52579])
    with pytest.warns(UserWarning, match="uneven"):
        slow = read_signal(data_dir / "formats/with_comments.lvm", sampling_rate=1)
    assert (slow.shape, slow.channel_names[0]) == ((3, 9), "Pressão ABS. (MPa)")


def test_times_in_a_bare_array_get_a_warning(tmp_path):
    np.save(path := tmp_path / "run.npy", np.column_stack([TIME, DATA[0]]))
    with pytest.warns(UserWarning, match="time_column=0"):
        read_signal(path)
    assert read_signal(path, time_column=0).shape == (1, len(TIME))
