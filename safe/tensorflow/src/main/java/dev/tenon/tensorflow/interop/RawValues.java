package dev.tenon.tensorflow.interop;

import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphOperationByName;
import static dev.tenon.raw.tensorflow.GraphApi.TF_OperationName;
import static dev.tenon.raw.tensorflow.GraphApi.TF_OperationNumInputs;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.Node;
import dev.tenon.raw.tensorflow.TF_AttrMetadata;
import dev.tenon.raw.tensorflow.TF_Graph;
import dev.tenon.raw.tensorflow.TF_Operation;
import dev.tenon.raw.tensorflow.TF_StringView;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.support.Checks;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.AttrKind;
import dev.tenon.tensorflow.AttrMetadata;
import dev.tenon.tensorflow.InputTensor;
import dev.tenon.tensorflow.internal.Buffers;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.NativeAttrMetadata;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Copies between raw pointers and safe values. A pointer given here stays its owner's, and must be valid for the call;
 * one that is returned is the caller's. Thread-safe.
 */
public final class RawValues {
    /** {@link AttrKind} has the kinds in the order of their numbers in the C API. */
    private static final AttrKind[] KINDS = AttrKind.values();

    private RawValues() {}

    /** A view's bytes as UTF-8 text. A malformed sequence becomes U+FFFD; {@link #toBytes} is exact. */
    public static @NotNull String toString(@NotNull TF_StringView view) {
        return Buffers.readText(valid(view, "view"));
    }

    /** A view's bytes, by its length. A view of over 2 GB, or with a length but null data, is refused. */
    public static byte @NotNull [] toBytes(@NotNull TF_StringView view) {
        return Buffers.copy(valid(view, "view").data(), view.len());
    }

    /** A view of text as UTF-8. Closing it frees the bytes too. */
    public static @NotNull TF_StringView toView(@NotNull String text) {
        return toView(Tensor.scalar(Checks.requireNonNull(text, "text")).getBytes());
    }

    /** A view of a copy of the bytes. Closing it frees the copy too. */
    public static @NotNull TF_StringView toView(byte @NotNull [] bytes) {
        Checks.requireNonNull(bytes, "bytes");
        TensorFlowRuntime.ensureLoaded();
        // One block holds the struct and then its bytes, so that the view owns both.
        long header = Loader.sizeof(TF_StringView.class);
        BytePointer block = new BytePointer(header + bytes.length);
        BytePointer data = block.getPointer(header).put(bytes, 0, bytes.length);
        TF_StringView view = new TF_StringView(block).capacity(1);
        return view.data(data).len(bytes.length);
    }

    /** Metadata, without the sizes that the C API leaves undefined for its kind. */
    public static @NotNull AttrMetadata toRecord(@NotNull TF_AttrMetadata metadata) {
        NativeAttrMetadata copy = NativeAttrMetadata.read(valid(metadata, "metadata"));
        return new AttrMetadata(KINDS[copy.type()], copy.listSize(), copy.totalSize());
    }

    /** Metadata with -1 for each absent size. Closing it frees it. */
    public static @NotNull TF_AttrMetadata toRaw(@NotNull AttrMetadata metadata) {
        if (Checks.requireNonNull(metadata, "metadata").kind() == AttrKind.UNKNOWN) {
            throw new IllegalArgumentException("The C API has no TF_AttrType for a list of unknown kind");
        }
        TensorFlowRuntime.ensureLoaded();
        return new TF_AttrMetadata()
                .is_list((byte) (metadata.isList() ? 1 : 0))
                .list_size(metadata.listSize().orElse(-1))
                .type(metadata.kind().ordinal())
                .total_size(metadata.totalSize().orElse(-1));
    }

    /** An input by the name of its node, which must still be alive. */
    public static @NotNull InputTensor toRecord(dev.tenon.raw.tensorflow.@NotNull InputTensor input) {
        TF_Operation operation = new TF_Operation(valid(valid(input, "input").node(), "the input's node"));
        return new InputTensor(TF_OperationName(operation), input.index());
    }

    /** The same input in a native graph, which it borrows from. Closing it frees it. */
    public static dev.tenon.raw.tensorflow.@NotNull InputTensor toRaw(
            @NotNull InputTensor input, @NotNull TF_Graph graph) {
        String name = Checks.requireNonNull(input, "input").operation();
        TF_Operation operation = name.indexOf('\0') < 0 ? TF_GraphOperationByName(valid(graph, "graph"), name) : null;
        if (operation == null || input.index() >= TF_OperationNumInputs(operation)) {
            throw new IllegalArgumentException("The graph has no input " + input.index() + " of " + Names.quote(name));
        }
        return new dev.tenon.raw.tensorflow.InputTensor(new Node(operation), input.index());
    }

    /** A copy of a native tensor. */
    public static @NotNull Tensor toTensor(@NotNull TF_Tensor tensor) {
        return Marshalling.fromNative(valid(tensor, "tensor"));
    }

    /** A native copy of a tensor, for {@code TF_DeleteTensor} to free. */
    public static @NotNull TF_Tensor toRaw(@NotNull Tensor tensor) {
        Checks.requireNonNull(tensor, "tensor");
        TensorFlowRuntime.ensureLoaded();
        return Marshalling.toNative(tensor);
    }

    private static <P extends Pointer> P valid(@Nullable P pointer, String name) {
        if (pointer == null || pointer.isNull()) {
            throw new IllegalArgumentException(name + " is a null pointer, or has been closed");
        }
        return pointer;
    }
}
