package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteBuffer;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NewBuffer;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteImportGraphDefOptions;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphGetTensorNumDims;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphGetTensorShape;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphImportGraphDef;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphOperationByName;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphSetTensorShape;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewImportGraphDefOptions;
import static dev.tenon.raw.tensorflow.GraphApi.TF_OperationNumOutputs;

import com.google.protobuf.CodedOutputStream;
import dev.tenon.TenonException;
import dev.tenon.raw.tensorflow.TF_Buffer;
import dev.tenon.raw.tensorflow.TF_Graph;
import dev.tenon.raw.tensorflow.TF_ImportGraphDefOptions;
import dev.tenon.raw.tensorflow.TF_Operation;
import dev.tenon.raw.tensorflow.TF_Output;
import dev.tenon.support.Names;
import java.io.IOException;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.GraphDef;

/** A graph that TensorFlow has imported and checked. Close it once; its sessions keep what they need of it. */
public final class NativeGraph implements AutoCloseable {
    private final TF_Graph graph = TF_NewGraph();

    private NativeGraph() {}

    public static NativeGraph empty() {
        return new NativeGraph();
    }

    /** The graph is serialized outside the heap, which it may be larger than. */
    public static NativeGraph of(GraphDef definition) {
        NativeGraph result = new NativeGraph();
        TF_Buffer buffer = TF_NewBuffer();
        TF_ImportGraphDefOptions options = TF_NewImportGraphDefOptions();
        boolean imported = false;
        try (NativeBytes bytes = new NativeBytes(definition.getSerializedSize())) {
            CodedOutputStream output = CodedOutputStream.newInstance(bytes.buffer());
            definition.writeTo(output);
            output.flush();
            buffer.data(bytes.pointer()).length(definition.getSerializedSize());
            Statuses.run(status -> TF_GraphImportGraphDef(result.graph, buffer, options, status));
            imported = true;
            return result;
        } catch (IOException e) {
            throw TenonException.of(e);
        } finally {
            TF_DeleteImportGraphDefOptions(options);
            TF_DeleteBuffer(buffer);
            if (!imported) {
                result.close();
            }
        }
    }

    public TF_Graph handle() {
        return graph;
    }

    /** The inferred dimensions of {@code node} or {@code node:index}, or null if the rank is unknown. */
    public long @Nullable [] shape(String tensor) {
        Endpoint end = Endpoint.parse(tensor);
        return shape(producer(end), end.index());
    }

    /** Merges {@code dims} into what is known of an output. */
    public void setShape(TF_Operation operation, int index, long[] dims) {
        try (TF_Output output = new TF_Output()) {
            output.oper(operation).index(index);
            Statuses.run(status -> TF_GraphSetTensorShape(graph, output, dims, dims.length, status));
        }
    }

    /** The inferred dimensions of an output that exists, or null if the rank is unknown. */
    public long @Nullable [] shape(TF_Operation operation, int index) {
        try (TF_Output output = new TF_Output()) {
            output.oper(operation).index(index);
            int rank = Statuses.call(status -> TF_GraphGetTensorNumDims(graph, output, status));
            if (rank < 0) {
                return null;
            }
            long[] dims = new long[rank];
            Statuses.run(status -> TF_GraphGetTensorShape(graph, output, dims, rank, status));
            return dims;
        }
    }

    /** The C API takes an output index on trust, so it is checked here. */
    TF_Operation producer(Endpoint end) {
        TF_Operation operation = operation(end.node());
        int outputs = TF_OperationNumOutputs(operation);
        if (end.isControl() || end.index() >= outputs) {
            throw new IllegalArgumentException("no tensor " + Names.quote(end.node() + ":" + end.index())
                    + ": its node has " + outputs + " outputs");
        }
        return operation;
    }

    TF_Operation operation(String name) {
        TF_Operation operation = name.indexOf('\0') < 0 ? TF_GraphOperationByName(graph, name) : null;
        if (operation == null) {
            throw new IllegalArgumentException("no node " + Names.quote(name) + " in the graph");
        }
        return operation;
    }

    @Override
    public void close() {
        TF_DeleteGraph(graph);
    }
}
