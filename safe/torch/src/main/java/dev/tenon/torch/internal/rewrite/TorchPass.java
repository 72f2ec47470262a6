package dev.tenon.torch.internal.rewrite;

import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;

/** A pass that edits a function's graph in place. */
public interface TorchPass extends Pass<FunctionGraph> {
    /** Returns the number of rewrites. */
    int rewrite(FunctionGraph function);

    @Override
    default PassResult<FunctionGraph> apply(FunctionGraph function) {
        return new PassResult<>(function, rewrite(function));
    }
}
