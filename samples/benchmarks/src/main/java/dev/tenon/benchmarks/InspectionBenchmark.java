package dev.tenon.benchmarks;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.tensorflow.GraphInfo;
import java.util.Iterator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;
import org.tensorflow.Graph;
import org.tensorflow.GraphOperation;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;

/** From a serialized GraphDef to every operation's name, op, inputs and attributes. */
@State(Scope.Benchmark)
public class InspectionBenchmark {
    @Param({"tenon", "tensorflow-java"})
    public String library;

    @Param({"1000", "10000"})
    public int nodes;

    private byte[] graphDef;

    @Setup
    public void build() {
        AttrValue floats = AttrValue.newBuilder().setType(DataType.DT_FLOAT).build();
        GraphDef.Builder graph = GraphDef.newBuilder();
        graph.addNodeBuilder().setName("n0").setOp("Placeholder").putAttr("dtype", floats);
        for (int i = 1; i < nodes; i++) {
            graph.addNodeBuilder()
                    .setName("n" + i)
                    .setOp("AddV2")
                    .addInput("n" + (i - 1))
                    .addInput("n" + i / 2)
                    .putAttr("T", floats);
        }
        graphDef = graph.build().toByteArray();
    }

    @Benchmark
    public void inspect(Blackhole sink) throws InvalidProtocolBufferException {
        if (library.equals("tenon")) {
            sink.consume(GraphInfo.parse(graphDef));
            return;
        }
        try (Graph graph = new Graph()) {
            graph.importGraphDef(GraphDef.parseFrom(graphDef));
            for (Iterator<GraphOperation> all = graph.operations(); all.hasNext(); ) {
                GraphOperation operation = all.next();
                sink.consume(operation.name());
                sink.consume(operation.type());
                sink.consume(operation.inputs());
                sink.consume(operation.attributes().getAttrValueProto(operation.numInputs() == 0 ? "dtype" : "T"));
            }
        }
    }
}
