package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_GraphGetOpDef;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewGraph;
import static dev.tenon.raw.tensorflow.RegistryApi.TF_GetAllOpList;

import dev.tenon.TenonException;
import dev.tenon.raw.tensorflow.TF_Graph;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;
import org.tensorflow.proto.OpList;

/** The ops that are registered in this process. Thread-safe. TensorFlow must be loaded. */
public final class OpDefs {
    /** The {@code shared_name} by which TensorFlow knows to make a new variable, and to free it with its last handle. */
    public static final String ANONYMOUS_RESOURCE = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

    /** A definition never changes. A miss isn't kept, since the op may be registered later. */
    private static final Map<String, OpDef> FOUND = new ConcurrentHashMap<>();

    private OpDefs() {}

    public static @Nullable OpDef find(String name) {
        OpDef definition = FOUND.get(name);
        if (definition == null && name.indexOf('\0') < 0) {
            definition = lookUp(name);
            if (definition != null) {
                FOUND.put(name, definition);
            }
        }
        return definition;
    }

    /** The names of all ops but the internal ones. It takes some milliseconds. */
    public static List<String> names() {
        return Protos.parse(OpList.parser(), Buffers.take(TF_GetAllOpList()), "OpList").getOpList().stream()
                .map(OpDef::getName)
                .toList();
    }

    public static OpDef.@Nullable AttrDef attribute(OpDef op, String name) {
        for (OpDef.AttrDef attribute : op.getAttrList()) {
            if (attribute.getName().equals(name)) {
                return attribute;
            }
        }
        return null;
    }

    /** The value that a node of this op has for an attribute, if it has any. */
    public static @Nullable AttrValue valueOrDefault(OpDef op, Map<String, AttrValue> given, String name) {
        AttrValue value = given.get(name);
        OpDef.AttrDef declared = value == null ? attribute(op, name) : null;
        return declared != null && declared.hasDefaultValue() ? declared.getDefaultValue() : value;
    }

    private static @Nullable OpDef lookUp(String name) {
        TF_Graph empty = TF_NewGraph();
        try {
            byte[] bytes = Buffers.receive((buffer, status) -> TF_GraphGetOpDef(empty, name, buffer, status));
            return Protos.parse(OpDef.parser(), bytes, "OpDef");
        } catch (TenonException notRegistered) {
            return null;
        } finally {
            TF_DeleteGraph(empty);
        }
    }
}
