package dev.tenon.samples;

import static dev.tenon.raw.tensorflow.AttributeApi.TF_OperationGetAttrMetadata;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphOperationByName;

import dev.tenon.Model;
import dev.tenon.raw.tensorflow.Node;
import dev.tenon.raw.tensorflow.TF_AttrMetadata;
import dev.tenon.raw.tensorflow.TF_Graph;
import dev.tenon.raw.tensorflow.TF_Operation;
import dev.tenon.raw.tensorflow.TF_Status;
import dev.tenon.tensorflow.AttrMetadata;
import dev.tenon.tensorflow.GraphInfo;
import dev.tenon.tensorflow.InputTensor;
import dev.tenon.tensorflow.Operation;
import dev.tenon.tensorflow.OutputTensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Graph inspection, and attribute metadata and inputs with the raw and the safe API. */
final class InspectingGraphs {
    private InspectingGraphs() {}

    static long rawListSize(TF_Graph graph, TF_Status status) {
        TF_Operation buckets = Objects.requireNonNull(TF_GraphOperationByName(graph, "buckets"));
        try (TF_AttrMetadata metadata = TF_OperationGetAttrMetadata(buckets, "boundaries", status)) {
            Raw.check(status);
            return metadata.is_list() != 0 ? metadata.list_size() : 1;
        }
    }

    static long safeListSize(GraphInfo graph) {
        AttrMetadata metadata =
                graph.operation("buckets").attribute("boundaries").metadata();
        return metadata.listSize().orElse(1);
    }

    static long rawHash(TF_Graph graph, int index) {
        Node matmul = new Node(TF_GraphOperationByName(graph, "matmul"));
        try (var input = new dev.tenon.raw.tensorflow.InputTensor(matmul, index);
                var hash = new dev.tenon.raw.tensorflow.InputTensor.Hash()) {
            return hash.apply(input);
        }
    }

    /** The inputs that take the same tensor as the first of {@code matmul}. */
    static List<InputTensor> safeSiblings(GraphInfo graph) {
        InputTensor input = new InputTensor("matmul", 0);
        OutputTensor source = graph.sourceOf(input);
        return graph.consumersOf(source);
    }

    static Set<String> opsInFunctions(Path path) {
        GraphInfo graph;
        try (Model model = Model.load(path)) {
            graph = GraphInfo.of(model);
        }
        return graph.functions().stream()
                .flatMap(function -> function.body().operations().stream())
                .map(Operation::op)
                .collect(Collectors.toSet());
    }
}
