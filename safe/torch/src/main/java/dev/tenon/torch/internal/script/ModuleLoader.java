package dev.tenon.torch.internal.script;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.torch.LibTorch;
import dev.tenon.raw.torch.Stacks;
import dev.tenon.support.Names;
import dev.tenon.support.ParallelTasks;
import dev.tenon.torch.internal.archive.WeightChecksums;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Routine;
import dev.tenon.torch.internal.boxed.StackWriter;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Loads a TorchScript archive with libtorch, and gives the cause when that fails. For one thread. */
final class ModuleLoader {
    private static final Pattern NEEDS_LIBRARY = Pattern.compile(
            "Unknown builtin op|Unknown type name '__torch__.torch.classes|maximum supported version|has no attribute");
    private static final Pattern UNKNOWN_OVERLOAD = Pattern.compile(
            "Arguments for call are not valid|Keyword argument \\w+ unknown|Expected at most \\d+ arguments");

    private final Path file;
    private Set<String> unknownOperators = Set.of();

    ModuleLoader(Path file) {
        this.file = file;
    }

    /** @param forAutograd whether the weights must be ordinary tensors, which autograd can save */
    Handle load(boolean forAutograd) {
        List<Handle> loaded = new ArrayList<>();
        try {
            ParallelTasks.run(
                    List.<Runnable>of(() -> loaded.add(loadModule(forAutograd)), () -> WeightChecksums.verify(file)));
            return loaded.getFirst();
        } catch (RuntimeException | Error e) {
            loaded.forEach(Handle::close);
            throw e;
        }
    }

    private Handle loadModule(boolean forAutograd) {
        try {
            return loadFile(file, forAutograd);
        } catch (TenonException failure) {
            if (failure.code() == ErrorCode.RESOURCE_EXHAUSTED) {
                throw failure;
            }
            SavedCode code;
            try {
                code = new SavedCode(file);
            } catch (IOException e) {
                failure.addSuppressed(e);
                throw explain(failure);
            }
            if (code.isOptimizedForInference()) {
                throw new TenonException(
                        ErrorCode.UNSUPPORTED_FORMAT,
                        "it was saved after torch.jit.optimize_for_inference, which leaves its convolution weights out"
                                + " of the file, so Python can't load it either; save the module before that call,"
                                + " since Tenon optimizes it at load",
                        failure);
            }
            unknownOperators = code.getUnknownOperators();
            if (unknownOperators.isEmpty()) {
                throw explain(failure);
            }
            return loadPatched(code, forAutograd);
        }
    }

    /** Fails if a graph, whose constant branches are folded, still reaches an operator that libtorch lacks. */
    void requireKnownOperators(List<Graph> graphs) {
        if (unknownOperators.isEmpty()) {
            return;
        }
        for (Graph graph : graphs) {
            for (Node raise : graph.nodes("prim::RaiseException")) {
                if (raise.input(0).literal() instanceof String text && text.contains(SavedCode.MISSING_OPERATOR)) {
                    throw refuseUnknownOperators();
                }
            }
        }
    }

    private Handle loadPatched(SavedCode code, boolean forAutograd) {
        try {
            Path patched = Files.createTempFile("tenon-", ".pt");
            try {
                code.writePatched(patched);
                return loadFile(patched, forAutograd);
            } finally {
                Files.deleteIfExists(patched);
            }
        } catch (IOException | TenonException e) {
            TenonException refusal = refuseUnknownOperators();
            refusal.addSuppressed(e);
            throw refusal;
        }
    }

    private static Handle loadFile(Path path, boolean forAutograd) {
        byte[] name = path.toString().getBytes(Charset.forName(System.getProperty("sun.jnu.encoding")));
        StackWriter stack = new StackWriter(1).add(Tensor.ofBytes(new byte[][] {name}, new long[0]));
        try (Routine loader = new Routine(Stacks.loadCallable())) {
            return loader.call(stack, Stacks.KEEP | (forAutograd ? Stacks.NO_INFERENCE_MODE : 0), 1)
                    .handles()
                    .getFirst();
        }
    }

    private TenonException refuseUnknownOperators() {
        boolean custom = unknownOperators.stream().anyMatch(name -> !name.startsWith("aten::"));
        return new TenonException(
                ErrorCode.UNSUPPORTED_OPERATION,
                "it uses the operators " + Names.list(unknownOperators) + ", which libtorch " + LibTorch.getVersion()
                        + " lacks; "
                        + (custom
                                ? "LoadOptions.withOpLibraries loads the library of custom operators and classes"
                                : "they are from a newer PyTorch, so replace them before saving"));
    }

    private static TenonException explain(TenonException failure) {
        String message = String.valueOf(failure.getMessage());
        if (NEEDS_LIBRARY.matcher(message).find()) {
            return new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "it uses something that libtorch " + LibTorch.getVersion()
                            + " lacks; LoadOptions.withOpLibraries loads"
                            + " the library of custom operators and classes\n" + message,
                    failure);
        }
        if (UNKNOWN_OVERLOAD.matcher(message).find()) {
            return new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "it calls an operator with arguments that libtorch " + LibTorch.getVersion() + " doesn't take; if a"
                            + " newer PyTorch saved it, save it with that version\n" + message,
                    failure);
        }
        return new TenonException(ErrorCode.CORRUPT_FILE, "the archive is corrupt: " + message, failure);
    }
}
