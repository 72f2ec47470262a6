package dev.tenon.serving;

import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.batch.BatchAxis;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/** One call to a {@link Batcher}, from the queue to its answer. */
final class Request {
    final Map<String, Tensor> inputs;
    final Set<String> batchedInputs = new HashSet<>();
    final long rowCount;
    /** For each input its row type or, if it has no batch axis, the tensor. Equal layouts may share a batch. */
    final Map<String, Object> layout = new LinkedHashMap<>();

    final CompletableFuture<Outputs> future = new CompletableFuture<>();

    private @Nullable Outputs outputs;
    private @Nullable Throwable failure;

    /** Takes over {@code inputs}, of which those named in {@code shared} are never joined. */
    Request(Map<String, Tensor> inputs, Set<String> shared) {
        Map.Entry<String, Tensor> first = null;
        for (Map.Entry<String, Tensor> input : inputs.entrySet()) {
            Tensor value = input.getValue();
            if (value.rank() == 0 || shared.contains(input.getKey())) {
                layout.put(input.getKey(), value);
                continue;
            }
            layout.put(input.getKey(), BatchAxis.rowType(value));
            batchedInputs.add(input.getKey());
            first = first == null ? input : first;
            if (value.dim(0) != first.getValue().dim(0)) {
                throw new IllegalArgumentException("The inputs of a batched request must have the same number of rows,"
                        + " but " + describe(first) + " and " + describe(input));
            }
        }
        if (first == null) {
            throw new IllegalArgumentException(
                    "A batched request needs an input with a batch axis, but got only " + Names.list(inputs.keySet()));
        }
        this.inputs = inputs;
        this.rowCount = first.getValue().dim(0);
    }

    /** The inputs that have no batch axis: scalars, those of a fixed length, and lists given as one tensor. */
    static Set<String> sharedInputs(List<TensorSpec> inputs) {
        return inputs.stream()
                .filter(input -> input.kind() == TensorSpec.Kind.NESTED || !BatchAxis.isOpen(input))
                .map(TensorSpec::name)
                .collect(Collectors.toSet());
    }

    /** The inputs of requests with one layout, as those of one call. */
    static Map<String, Tensor> join(List<Request> requests) {
        Map<String, Tensor> joined = new LinkedHashMap<>();
        requests.get(0).layout.forEach((name, part) -> {
            joined.put(name, part instanceof Tensor shared ? shared : concat(requests, name));
        });
        return joined;
    }

    /** Gives each request its own rows of the result of {@link #join}. */
    static void split(Outputs joined, List<Request> requests) {
        Map<String, Tensor> whole = joined.asMap();
        Map<String, Tensor> own = new LinkedHashMap<>();
        long start = 0;
        for (Request request : requests) {
            long end = start + request.rowCount;
            for (Map.Entry<String, Tensor> output : whole.entrySet()) {
                own.put(output.getKey(), output.getValue().slice(start, end));
            }
            request.succeed(Outputs.of(own));
            start = end;
        }
    }

    void succeed(Outputs result) {
        outputs = result;
    }

    boolean hasSucceeded() {
        return outputs != null;
    }

    void fail(Throwable cause) {
        failure = cause;
    }

    /** Completes the future, which runs the user's callbacks on this thread. */
    void answer() {
        if (outputs != null) {
            future.complete(outputs);
        } else {
            future.completeExceptionally(failure);
        }
    }

    private static Tensor concat(List<Request> requests, String name) {
        List<Tensor> parts = new ArrayList<>(requests.size());
        requests.forEach(request -> parts.add(request.inputs.get(name)));
        return Tensor.concat(parts);
    }

    private static String describe(Map.Entry<String, Tensor> input) {
        return Names.quote(input.getKey()) + " is " + Tensors.typeOf(input.getValue());
    }
}
