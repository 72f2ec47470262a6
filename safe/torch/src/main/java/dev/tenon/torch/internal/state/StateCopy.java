package dev.tenon.torch.internal.state;

import dev.tenon.DType;
import dev.tenon.raw.torch.ScriptObjects;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A private copy of what a model changes, which shares everything else with the loaded values. Values that were one
 * object, or views of one storage, are so in the copy too. It may be read on any thread until it is closed.
 */
public final class StateCopy implements AutoCloseable {

    private final Handles owner = new Handles();
    private final List<List<Handle>> roots;
    private long byteCount;

    /** The state inputs of one function, as they were loaded. Functions that share state have the same layout. */
    public record Source(StateLayout layout, List<Handle> roots) {}

    public StateCopy(List<Source> sources) {
        try (Handles scratch = new Handles()) {
            Map<StateLayout, Copier> copiers = new HashMap<>();
            roots = sources.stream()
                    .map(source -> {
                        Copier copier = copiers.computeIfAbsent(source.layout(), layout -> new Copier(layout, scratch));
                        return source.roots().stream()
                                .map(value -> owner.add(Handle.of(copier.copy(value))))
                                .toList();
                    })
                    .toList();
        } catch (Throwable e) {
            owner.close();
            throw e;
        }
    }

    /** The state inputs of the function at an index. They are closed with this. */
    public List<Handle> getRoots(int functionIndex) {
        return roots.get(functionIndex);
    }

    /** The size of the tensors that were copied. */
    public long getByteCount() {
        return byteCount;
    }

    @Override
    public void close() {
        owner.close();
    }

    private final class Copier {
        private final StateLayout layout;
        private final Handles scratch;
        private final Map<Long, Handle> copiesByIdentity = new HashMap<>();
        private final Map<Long, Handle> storagesByKey = new HashMap<>();

        Copier(StateLayout layout, Handles scratch) {
            this.layout = layout;
            this.scratch = scratch;
        }

        Handle copy(Handle value) {
            if (!layout.isCopied(value)) {
                return value;
            }
            Handle copy = copiesByIdentity.get(value.identity());
            if (copy == null) {
                copy = value.isTensor() ? copyTensor(value) : copyContainer(value);
                copiesByIdentity.put(value.identity(), copy);
            }
            return copy;
        }

        private Handle copyContainer(Handle value) {
            if (StateLayout.isNativeClass(value)) {
                return scratch.add(Handle.adopt(ScriptObjects.copyDeep(value.address())));
            }
            List<Handle> children =
                    Values.getChildren(value, scratch).stream().map(this::copy).toList();
            if (value.isTuple()) {
                return scratch.add(Handle.of(new Boxed.Tuple(children)));
            }
            if (value.isObject()) {
                Handle object = scratch.add(Handle.adopt(ScriptObjects.copyShallow(value.address())));
                for (int i = 0; i < children.size(); i++) {
                    ScriptObjects.setSlot(object.address(), i, children.get(i).address());
                }
                return object;
            }
            // The kernels for str keys take keys of any type.
            Handle container = scratch.run(value.isList() ? "aten::copy.t" : "aten::copy.Dict_str", value);
            List<Handle> keys = value.isList() ? List.of() : Values.getKeys(value, scratch);
            for (int i = 0; i < children.size(); i++) {
                if (value.isList()) {
                    scratch.run("aten::_set_item.t", container, (long) i, children.get(i));
                } else {
                    Operator.named("aten::_set_item.str").keepAll(List.of(container, keys.get(i), children.get(i)), 1);
                }
            }
            return container;
        }

        private Handle copyTensor(Handle tensor) {
            long key = Values.getMemoryKey(tensor);
            long extent = layout.getSharedExtent(key);
            if (extent < 0) {
                return cloneTensor(tensor);
            }
            long elementBytes = tensor.byteSize() / tensor.size();
            Handle storage = storagesByKey.computeIfAbsent(key, _ -> {
                Handle element = scratch.run("aten::as_strided", tensor, List.of(1L), List.of(1L), 0L);
                Handle bytes = scratch.run("aten::view.dtype", element, ScalarTypes.code(DType.UINT8));
                return cloneTensor(scratch.run("aten::as_strided", bytes, List.of(extent), List.of(1L), 0L));
            });
            Object dtype = Objects.requireNonNull(Operator.named("prim::dtype").get(tensor));
            Handle element =
                    scratch.run("aten::view.dtype", scratch.run("aten::narrow", storage, 0L, 0L, elementBytes), dtype);
            long offset = (tensor.dataAddress() - key) / elementBytes;
            return scratch.run("aten::as_strided", element, tensor.shape(), tensor.strides(), offset);
        }

        private Handle cloneTensor(Handle tensor) {
            byteCount += tensor.byteSize();
            return Values.clone(tensor, scratch);
        }
    }
}
