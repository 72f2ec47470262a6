package dev.tenon.tensorflow.internal;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.CoreApi;
import dev.tenon.raw.tensorflow.TF_Tensor;
import java.util.ArrayList;
import java.util.List;

/** Owns native tensors until it is closed. For one thread. */
public final class NativeTensors implements AutoCloseable {
    private final List<TF_Tensor> owned = new ArrayList<>();

    /** Takes over the tensors, and returns them. */
    public List<TF_Tensor> adopt(List<TF_Tensor> tensors) {
        owned.addAll(tensors);
        return tensors;
    }

    public TF_Tensor copyOf(Tensor tensor) {
        owned.add(Marshalling.toNative(tensor));
        return owned.getLast();
    }

    /** Gives one of them up, for the caller to delete. */
    public TF_Tensor release(TF_Tensor tensor) {
        owned.remove(tensor);
        return tensor;
    }

    @Override
    public void close() {
        owned.forEach(CoreApi::TF_DeleteTensor);
        owned.clear();
    }
}
