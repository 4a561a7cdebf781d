from pinprobe.checks.links.reading.demangle import demangle_all


def test_what_cant_be_demangled_stays_as_it_is():
    doubling = "_Z1f1a1bIS_S_E" + "".join(f"S0_IS{n}_S{n}_E" for n in "123456789ABCDEFGHIJK")
    unchanged = ["TF_NewStatus", "f", "_Z", "_Z9short", doubling]
    assert demangle_all(["_ZN1a1bEi", *unchanged]) == ["a::b(int)", *unchanged]
