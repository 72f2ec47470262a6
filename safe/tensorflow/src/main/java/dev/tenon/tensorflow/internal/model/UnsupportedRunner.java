package dev.tenon.tensorflow.internal.model;

import dev.tenon.ErrorCode;
import dev.tenon.Plan;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.util.List;

/** Stands for an entry that needs an op with no CPU kernel, in a model whose other entries can run. */
record UnsupportedRunner(String reason) implements Runner {
    @Override
    public Tensor[] run(Tensor[] inputs, int threads) {
        throw new TenonException(ErrorCode.UNSUPPORTED_OPERATION, reason);
    }

    @Override
    public Plan plan() {
        return new Plan("as saved", reason, List.of(), List.of());
    }
}
