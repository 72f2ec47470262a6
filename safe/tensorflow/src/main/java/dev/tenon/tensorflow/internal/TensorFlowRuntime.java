package dev.tenon.tensorflow.internal;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.raw.tensorflow.TensorFlowLibrary;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;

/** The way in to native code. */
public final class TensorFlowRuntime {
    private static volatile boolean protobufWorks;

    private TensorFlowRuntime() {}

    /** Call this before touching any raw class, whose initialiser would explain a failure only once. */
    public static void ensureLoaded() {
        if (!protobufWorks) {
            checkProtobuf();
        }
        try {
            TensorFlowLibrary.load();
        } catch (UnsatisfiedLinkError e) {
            throw new TenonException(ErrorCode.RUNTIME_UNAVAILABLE, String.valueOf(e.getMessage()), e);
        }
    }

    /** Build tools pick one protobuf for the whole application, and it may not be ours. */
    private static void checkProtobuf() {
        try {
            Protobuf.roundTrip();
            protobufWorks = true;
        } catch (LinkageError | UnsupportedOperationException e) {
            throw new TenonException(
                    ErrorCode.RUNTIME_UNAVAILABLE,
                    "Cannot load tensorflow: the protobuf-java on the class path is missing or doesn't fit (" + e
                            + "). Use com.google.protobuf:protobuf-java 3.21 to 3.25, or 4.29.3 or later.",
                    e);
        }
    }

    /** Apart, so that the outer class links without protobuf. */
    private static final class Protobuf {
        static void roundTrip() {
            AttrValue.Builder numbers = AttrValue.newBuilder();
            numbers.getListBuilder().addI(1).addF(1).addB(true);
            GraphDef.Builder graph = GraphDef.newBuilder();
            graph.addNodeBuilder().addInput("x").putAttr("a", numbers.build());
            Protos.parse(GraphDef.parser(), graph.build().toByteArray(), "GraphDef");
        }
    }
}
