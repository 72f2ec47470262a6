package dev.tenon.torch.internal.archive;

import dev.tenon.support.Names;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** An exported graph: calls in order, each naming its results once. A subgraph sees only its own inputs. */
public record FxGraph(
        List<Operand> inputs,
        List<Operand> outputs,
        List<FxNode> nodes,
        Map<String, TensorMeta> tensorValues,
        Map<String, TensorMeta.Size> symIntValues) {

    public FxGraph {
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
        nodes = List.copyOf(nodes);
        tensorValues = ExportJson.complete(tensorValues);
        symIntValues = ExportJson.complete(symIntValues);
    }

    /** What the export saw under a tensor's name. */
    public TensorMeta tensor(String name) {
        TensorMeta meta = tensorValues.get(name);
        if (meta == null) {
            throw Refusals.corrupt("the graph doesn't describe its tensor " + Names.quote(name));
        }
        return meta;
    }

    /** Null unless the operand is a tensor. */
    public @Nullable TensorMeta tensorOf(Operand operand) {
        return operand instanceof Operand.Ref ref ? tensorValues.get(ref.name()) : null;
    }

    /** The nodes of this graph and of its subgraphs. */
    public Stream<FxNode> allNodes() {
        return nodes.stream()
                .flatMap(node ->
                        Stream.concat(Stream.of(node), node.subgraphs().stream().flatMap(FxGraph::allNodes)));
    }
}
