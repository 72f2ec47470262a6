package dev.tenon.torch.internal.script;

import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Set;

/**
 * Replaces the devices that a model's code names. libtorch moves the weights at load, but a trace records the device of
 * every tensor that it creates, and a script may name one or keep one in an attribute.
 */
final class Devices {
    private static final Set<String> SOURCES = Set.of("prim::Constant", "prim::GetAttr", "aten::device");
    private static final Set<String> TRANSFERS = Set.of("aten::cuda", "aten::pin_memory");

    /** The {@code DeviceType} of tensors without data, which code may use to compute shapes. */
    private static final int META_DEVICE_TYPE = 9;

    private Devices() {}

    static void remap(Graph graph) {
        for (Node node : graph.nodes()) {
            if (TRANSFERS.contains(node.kind())) {
                node.output().replaceWith(node.input(0));
            } else if (SOURCES.contains(node.kind())) {
                remapOutput(node);
            } else if (node.kind().startsWith("aten::")) {
                disablePinning(node);
            }
        }
    }

    private static void remapOutput(Node node) {
        Value device = node.output();
        TorchType type = device.type();
        if (type.equals(TorchType.DEVICE) && !isMeta(device)) {
            device.replaceWith(Builder.before(node).constant(Boxed.Device.CPU));
        } else if (node.is("prim::GetAttr") && type.equals(TorchType.optionalOf(TorchType.DEVICE))) {
            List<Value.Use> uses = device.uses();
            Builder builder = Builder.after(node);
            Value absent = builder.call("aten::__is__", device, builder.constant(null));
            Value remapped = builder.choose(absent, _ -> device, present -> present.constant(Boxed.Device.CPU));
            uses.forEach(use -> use.node().replaceInput(use.index(), remapped));
        }
    }

    private static boolean isMeta(Value device) {
        try (Handle constant = device.constant()) {
            return constant != null && (byte) constant.identity() == META_DEVICE_TYPE;
        }
    }

    /** Pinned memory needs a GPU, and changes no value. */
    private static void disablePinning(Node node) {
        Schema schema = node.schema();
        int index = schema == null ? -1 : schema.indexOf("pin_memory");
        if (index >= 0 && Boolean.TRUE.equals(node.input(index).literal())) {
            node.replaceInput(index, Builder.before(node).constant(false));
        }
    }
}
