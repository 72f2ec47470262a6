package dev.tenon.torch.graph;

import dev.tenon.Backend;
import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.run.GraphStatistics;
import dev.tenon.torch.internal.run.PreparedModel;
import dev.tenon.torch.internal.run.Program;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jetbrains.annotations.Nullable;

/** Builds one stateless function. Not thread-safe. It owns the graph until {@link #build} passes it on. */
public final class GraphBuilder implements AutoCloseable {
    private static final int READ_CHUNK_BYTE_COUNT = 1 << 30;

    private final Graph graph = Graph.create();
    private final List<TensorSpec> inputs = new ArrayList<>();
    private final List<TensorSpec> outputs = new ArrayList<>();
    /** Points into the innermost open branch or loop. */
    private Builder cursor = Builder.atEndOf(graph.block());

    private boolean ownsGraph = true;

    /** Whether a graph without loops, whose shapes follow from those of its inputs, would run as prepared plans. */
    public static boolean preparesPlans(LoadOptions options) {
        return PreparedModel.isEligible(options);
    }

    /** Adds a tensor input. An optional one is read through {@link #getOrElse}. */
    public Symbol addInput(TensorSpec spec) {
        inputs.add(spec);
        return new Symbol(
                graph.block().addInput(spec.optional() ? TorchType.optionalOf(TorchType.TENSOR) : TorchType.TENSOR));
    }

    public void addOutput(TensorSpec spec, Symbol tensor) {
        outputs.add(spec);
        graph.block().addOutput(tensor.value);
    }

    /**
     * Adds an operator such as {@code aten::add.Tensor}, and returns its first result.
     *
     * @param arguments symbols, numbers, booleans, strings, tensors, dtypes, nulls and lists of those
     */
    public Symbol call(String operator, @Nullable Object... arguments) {
        return new Symbol(cursor.call(
                operator, Arrays.stream(arguments).map(GraphBuilder::box).toArray()));
    }

    private static @Nullable Object box(@Nullable Object argument) {
        return switch (argument) {
            case Symbol symbol -> symbol.value;
            case Integer number -> number.longValue();
            case DType dtype -> ScalarTypes.code(dtype);
            case List<?> items -> items.stream().map(GraphBuilder::box).toList();
            case null, default -> argument;
        };
    }

    /** A float32 constant of {@code parts}, concatenated along their first axis. The data bypasses the Java heap. */
    public Symbol readConstant(List<FileTensor> parts) throws IOException {
        try (Handles handles = new Handles()) {
            List<Handle> tensors = new ArrayList<>();
            for (FileTensor part : parts) {
                Handle bytes = handles.add(Handle.allocate(part.byteCount()));
                readBytes(part, bytes);
                Handle elements = handles.run("aten::view.dtype", bytes, ScalarTypes.code(part.dtype()));
                Handle shaped = handles.run("aten::view", elements, part.shape());
                tensors.add(handles.run("aten::to.dtype", shaped, ScalarTypes.code(DType.FLOAT32)));
            }
            // At the start of the graph, so that every branch can use it.
            return new Symbol(Builder.atStartOf(graph.block())
                    .constant(tensors.size() == 1 ? tensors.getFirst() : handles.run("aten::cat", tensors)));
        }
    }

    private static void readBytes(FileTensor source, Handle target) throws IOException {
        try (FileChannel channel = FileChannel.open(source.file())) {
            long offset = 0;
            while (offset < source.byteCount()) {
                int length = (int) Math.min(READ_CHUNK_BYTE_COUNT, source.byteCount() - offset);
                int readCount = channel.read(target.bytes(offset, length), source.fileOffset() + offset);
                if (readCount < 0) {
                    throw new EOFException(source.file() + " ends at byte " + (source.fileOffset() + offset));
                }
                offset += readCount;
            }
        }
    }

    /** The tensor in an optional input, or else the one that {@code buildDefault} computes. */
    public Symbol getOrElse(Symbol optional, Supplier<Symbol> buildDefault) {
        return new Symbol(cursor.choose(
                cursor.call("aten::__is__", optional.value, null),
                branch -> buildIn(branch, buildDefault).value,
                branch -> branch.present(optional.value)));
    }

    /** A branch on a boolean. Both sides return the same number of tensors. */
    public List<Symbol> branch(Symbol condition, Supplier<List<Symbol>> buildThen, Supplier<List<Symbol>> buildElse) {
        return cursor
                .ifElse(
                        condition.value,
                        side -> unwrap(buildIn(side, buildThen)),
                        side -> unwrap(buildIn(side, buildElse)))
                .stream()
                .map(Symbol::new)
                .toList();
    }

    private static List<Value> unwrap(List<Symbol> symbols) {
        return symbols.stream().map(symbol -> symbol.value).toList();
    }

    /**
     * A loop that concatenates the tensor of each iteration along {@code axis}.
     *
     * @param count a positive integer
     * @param buildBody takes the iteration's index; the symbols that it creates are valid only inside it
     */
    public Symbol concatenate(Symbol count, int axis, UnaryOperator<Symbol> buildBody) {
        Value parts = cursor.repeat(
                count.value,
                cursor.list(TorchType.TENSOR, List.of()),
                (body, index, list) -> body.call(
                        "aten::append.t", list, buildIn(body, () -> buildBody.apply(new Symbol(index))).value));
        return call("aten::cat", new Symbol(parts), axis);
    }

    private <T> T buildIn(Builder block, Supplier<T> buildValue) {
        Builder outer = cursor;
        cursor = block;
        try {
            return buildValue.get();
        } finally {
            cursor = outer;
        }
    }

    /**
     * Runs the back end's passes, and returns a model whose function {@code forward} is this graph.
     *
     * @param checkInputs refuses what the specs allow; it gets a tensor or null for each input
     */
    public Backend.LoadedModel build(Consumer<Tensor[]> checkInputs, LoadOptions options) {
        Program program =
                Program.flat("forward", graph, List.of(), inputs, outputs, view -> checkInputs.accept(view.values()));
        GraphStatistics statistics = new GraphStatistics();
        statistics.add(program);
        ownsGraph = false;
        return PreparedModel.open(List.of(program), statistics, options);
    }

    @Override
    public void close() {
        if (ownsGraph) {
            graph.close();
        }
    }
}
