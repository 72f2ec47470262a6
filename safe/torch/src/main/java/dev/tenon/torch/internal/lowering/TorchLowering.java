package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.executor.Lowering;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Graph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.BiFunction;
import org.jetbrains.annotations.Nullable;

/** The lowering of one graph. It keeps the graph's weights alive until it is closed, after its executor. */
public final class TorchLowering implements Lowering, AutoCloseable {
    private final Handles handles = new Handles();
    private final Interpreter.InvariantResults invariants = new Interpreter.InvariantResults(new HashMap<>(), handles);
    private final Listing listing;
    private final int parameterCount;
    private final OutputNamer namer;

    /** Finds the flat names in the graph's results, of which each tensor is given as an int32 scalar with its index. */
    public interface OutputNamer extends BiFunction<List<@Nullable Object>, List<Value>, Lowering.Outputs> {}

    /**
     * Copies what it needs of {@code graph}, whose parameters a call gives as tensors, with None for those at the end.
     *
     * @param stateCount the number of the graph's leading inputs that are no parameters
     * @throws UnsupportedGraphException if no call could have a plan, or none would gain from it
     */
    public TorchLowering(Graph graph, int stateCount, OutputNamer namer) {
        this.namer = namer;
        parameterCount = graph.block().inputs().size() - stateCount;
        try {
            listing = new Listing(graph, stateCount, handles);
            require(listing.productCount() > 0, "a linear layer or a convolution in float32");
        } catch (RuntimeException e) {
            handles.close();
            throw e;
        }
    }

    /** The number of linear layers and convolutions. */
    public int countLayers() {
        return listing.productCount();
    }

    @Override
    public Outputs lower(GraphBuilder graph, List<Tensor> examples) {
        List<@Nullable Object> parameters = new ArrayList<>();
        for (int i = 0; i < parameterCount; i++) {
            parameters.add(i < examples.size() ? new TracedTensor(graph.addInput(i, examples.get(i))) : null);
        }
        try (Interpreter interpreter = new Interpreter(listing, graph, invariants)) {
            List<Value> values = new ArrayList<>();
            return namer.apply(replaceTensors(interpreter.run(listing.body(), parameters), graph, values), values);
        } catch (TenonException e) {
            throw new UnsupportedGraphException(String.valueOf(e.getMessage()));
        }
    }

    private static List<@Nullable Object> replaceTensors(List<?> items, GraphBuilder graph, List<Value> values) {
        List<@Nullable Object> replaced = new ArrayList<>();
        for (Object item : items) {
            replaced.add(
                    switch (item) {
                        case null -> null;
                        case TracedTensor tensor -> {
                            require(!tensor.isStale(), "no result that a write through a view has changed");
                            values.add(tensor.toValue(graph));
                            yield Tensor.scalar(values.size() - 1);
                        }
                        case List<?> list -> new Boxed.Tuple(replaceTensors(list, graph, values));
                        case Boxed.Tuple tuple -> new Boxed.Tuple(replaceTensors(tuple.items(), graph, values));
                        case Boxed.Dict dict ->
                            new Boxed.Dict(
                                    dict.key(),
                                    dict.value(),
                                    dict.entries().stream()
                                            .map(entry -> replaceValue(entry, graph, values))
                                            .toList());
                        default -> throw new UnsupportedGraphException("the executor requires tensors as results");
                    });
        }
        return replaced;
    }

    private static Boxed.Tuple replaceValue(Boxed.Tuple entry, GraphBuilder graph, List<Value> values) {
        List<@Nullable Object> pair = replaceTensors(entry.items().subList(1, 2), graph, values);
        Object key = entry.items().getFirst();
        pair.addFirst(key instanceof String text ? Tensor.scalar(text) : key);
        return new Boxed.Tuple(pair);
    }

    @Override
    public void close() {
        handles.close();
    }
}
