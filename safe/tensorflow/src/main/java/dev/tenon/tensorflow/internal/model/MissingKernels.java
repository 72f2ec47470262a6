package dev.tenon.tensorflow.internal.model;

import static dev.tenon.raw.tensorflow.RegistryApi.TF_GetRegisteredKernelsForOp;

import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.Buffers;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.Statuses;
import dev.tenon.tensorflow.internal.flat.Library;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.KernelList;
import org.tensorflow.proto.NodeDef;

/** Finds, at load, the ops that TensorFlow defines but can't run on a CPU without Python. */
final class MissingKernels {
    /** TensorFlow replaces these before it looks for a kernel. */
    private static final Pattern REPLACED = Pattern.compile("AccumulateNV2|Xla.*");

    /** An untaken branch may hold the GPU version of a layer. */
    private static final Set<String> BRANCHES = Set.of("If", "StatelessIf", "Case", "StatelessCase");

    /** A miss isn't kept, since an op library may be loaded later. */
    private static final Set<String> HAVE_KERNELS = ConcurrentHashMap.newKeySet();

    private MissingKernels() {}

    /** Why no call that needs these nodes can succeed, or null if one can. */
    static @Nullable String explain(List<NodeDef> nodes, Library library) {
        Predicate<NodeDef> runsItsCallees = node -> !BRANCHES.contains(node.getOp()) && !library.isCompiled(node);
        Set<String> missing = Stream.concat(
                        nodes.stream(),
                        library.calledBy(nodes, runsItsCallees).stream()
                                .flatMap(function -> function.getNodeDefList().stream()))
                .map(NodeDef::getOp)
                .distinct()
                .filter(op -> library.function(op) == null && OpDefs.find(op) != null && !hasCpuKernel(op))
                .collect(Collectors.toCollection(TreeSet::new));
        if (missing.isEmpty()) {
            return null;
        }
        String cause = "it uses ops that have no CPU kernel: " + Names.list(missing);
        if (missing.stream().anyMatch(op -> op.contains("PyFunc"))) {
            return "it calls Python code, through tf.py_function or tf.numpy_function (" + Names.list(missing)
                    + "), and that code is not in the file; write that step with TensorFlow ops and export again";
        }
        return missing.stream().anyMatch(op -> op.startsWith("Cudnn"))
                ? cause + "; export again with use_cudnn=False on the recurrent layers"
                : cause;
    }

    private static boolean hasCpuKernel(String op) {
        if (HAVE_KERNELS.contains(op) || REPLACED.matcher(op).matches()) {
            return true;
        }
        byte[] serialized = Buffers.take(Statuses.call(status -> TF_GetRegisteredKernelsForOp(op, status)));
        boolean found = Protos.parse(KernelList.parser(), serialized, "KernelList").getKernelList().stream()
                .anyMatch(kernel -> kernel.getDeviceType().equals("CPU")
                        || kernel.getDeviceType().equals("DEFAULT"));
        if (found) {
            HAVE_KERNELS.add(op);
        }
        return found;
    }
}
