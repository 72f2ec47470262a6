package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.engines.Library;
import java.util.List;

/**
 * Who is compared with whom on one runtime's models.
 *
 * @param peers the settings of the peer, of which the fastest counts in each comparison
 */
record Rivalry(String runtime, String peerName, List<Library> peers, Library tenon, Library bfloat16) {
    static final List<Rivalry> ALL = List.of(
            new Rivalry(
                    "TensorFlow",
                    "TensorFlow-Java",
                    List.of(Library.TF_JAVA_CALLER, Library.TF_JAVA),
                    Library.TENON_TF,
                    Library.TENON_TF_BF16),
            new Rivalry(
                    "PyTorch",
                    "DJL",
                    List.of(Library.DJL, Library.DJL_ONE_THREAD),
                    Library.TENON_TORCH,
                    Library.TENON_TORCH_BF16));
}
