package dev.tenon.tensorflow.internal;

import dev.tenon.raw.tensorflow.TF_AttrMetadata;
import dev.tenon.raw.tensorflow.TF_AttrType;
import java.util.OptionalLong;

/**
 * A {@code TF_AttrMetadata} without the sizes that the C API leaves undefined for its type.
 *
 * @param type a {@link TF_AttrType}
 */
public record NativeAttrMetadata(int type, OptionalLong listSize, OptionalLong totalSize) {
    /** Copies the struct, which stays the caller's. */
    public static NativeAttrMetadata read(TF_AttrMetadata metadata) {
        int type = metadata.type();
        if (type < 0 || type > TF_AttrType.TF_ATTR_FUNC) {
            throw new IllegalArgumentException(type + " is not a TF_AttrType");
        }
        boolean sized = type == TF_AttrType.TF_ATTR_STRING || type == TF_AttrType.TF_ATTR_SHAPE;
        return new NativeAttrMetadata(
                type,
                metadata.is_list() != 0 ? OptionalLong.of(metadata.list_size()) : OptionalLong.empty(),
                sized && metadata.total_size() != -1 ? OptionalLong.of(metadata.total_size()) : OptionalLong.empty());
    }
}
