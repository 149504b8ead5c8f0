import subprocess
from shutil import which

import numpy as np
import pytest
from support import needs_linux

from litegauge.compat.random_numbers import Gaussian, MersenneTwister


@needs_linux
@pytest.mark.skipif(not which("g++"), reason="there is no g++")
def test_the_generators_equal_the_standard_librarys(tmp_path):
    (tmp_path / "draws.cc").write_text("""
        #include <cstdio>
        #include <random>
        template <class D, class E> void put(D d, E &e) {
          for (int i = 0; i < 9000; i++) std::printf("%.17g ", (double)d(e));
        }
        int main() {
          std::mt19937 twister;
          put(std::uniform_real_distribution<float>(-3, 7), twister);
          put(std::uniform_real_distribution<double>(-3, 7), twister);
          put(std::uniform_int_distribution<int>(-5, 1500000000), twister);
          std::minstd_rand0 engine;
          std::normal_distribution<double> normal(0.5, 1.0 / 3);
          put([&](std::minstd_rand0 &e) {
            for (;;) { double n = normal(e); if (n >= 0 && n < 1) return -128 + 255 * (float)n; }
          }, engine);
        }""")
    command = ["g++", "-ffp-contract=off", "draws.cc", "-o", "draws"]
    subprocess.run(command, cwd=tmp_path, check=True)
    text = subprocess.run([tmp_path / "draws"], capture_output=True, check=True).stdout
    twister, gaussian = MersenneTwister(), Gaussian()
    drawn = [twister.reals(9000, -3, 7), twister.reals(9000, -3, 7, np.float64)]
    drawn += [twister.integers(9000, -5, 1_500_000_000)]
    drawn += [gaussian.between(count, -128, 127) for count in (1, 8999)]
    assert np.concatenate(drawn).tolist() == [float(word) for word in text.split()]
