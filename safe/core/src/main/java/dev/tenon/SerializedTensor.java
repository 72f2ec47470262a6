package dev.tenon;

import dev.tenon.storage.Storage;
import java.io.InvalidObjectException;
import java.io.Serial;
import java.io.Serializable;
import org.jetbrains.annotations.Nullable;

/** What Java serialization stores for a tensor. Users keep these bytes, so the name and the components are fixed. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record SerializedTensor(DType dtype, long[] shape, Object data, int @Nullable [] offsets) implements Serializable {
    /** A stream may be damaged, or share its arrays with other objects, so they are copied and checked. */
    @Serial
    private Object readResolve() throws InvalidObjectException {
        try {
            Storage stored = Storage.wrap(data);
            Storage copy = offsets == null
                    ? stored.copyOfRange(0, stored.length())
                    : new Storage.Strings(((byte[]) data).clone(), offsets.clone());
            return TensorStorage.createChecked(dtype, shape.clone(), copy);
        } catch (RuntimeException e) {
            throw (InvalidObjectException) new InvalidObjectException("Damaged tensor: " + e.getMessage()).initCause(e);
        }
    }
}
