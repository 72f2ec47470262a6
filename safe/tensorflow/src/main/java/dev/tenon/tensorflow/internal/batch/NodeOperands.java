package dev.tenon.tensorflow.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.Operands;
import dev.tenon.batch.TensorValue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.AttrValue;

/** A node's inputs and attributes. */
final class NodeOperands extends Operands {
    private final Map<String, AttrValue> attributes;
    final int outputCount;

    NodeOperands(List<AbstractValue> inputs, Map<String, AttrValue> attributes, int outputCount) {
        super(inputs);
        this.attributes = attributes;
        this.outputCount = outputCount;
    }

    TensorValue first() {
        return getTensor(0);
    }

    /** An empty value if the node has no such attribute. */
    AttrValue getAttribute(String name) {
        return attributes.getOrDefault(name, AttrValue.getDefaultInstance());
    }

    long getLong(String name) {
        return getAttribute(name).getI();
    }

    boolean isTrue(String name) {
        return getAttribute(name).getB();
    }

    String getString(String name) {
        return getAttribute(name).getS().toStringUtf8();
    }

    List<Long> getLongs(String name) {
        return getAttribute(name).getList().getIList();
    }

    /** The elements of an integer vector, such as a shape. */
    List<AbstractValue> getVector(int index) {
        if (get(index) instanceof TensorValue vector && vector.rank() == 1) {
            require(vector.isShared()
                    && vector.shape()[0] >= 0
                    && vector.shape()[0] <= AbstractValue.MAX_TRACKED_LENGTH);
            return Collections.nCopies((int) vector.shape()[0], TensorValue.SCALAR);
        }
        return get(index).asList();
    }
}
