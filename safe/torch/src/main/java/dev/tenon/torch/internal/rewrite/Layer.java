package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;

/** The ways to compute one prepacked layer. A graph doesn't know its shapes, so each call chooses among them. */
interface Layer {
    /** Whether oneDNN can take this input, if it is an ordinary float32 tensor, and is the faster for it. */
    Value suits(Builder build, Value input);

    /** On oneDNN, with an activation that fuses. */
    Value fast(Builder build, Value input, Activation activation);

    /** On oneDNN, plus another tensor. */
    Value fastPlus(Builder build, Value input, Value addend);

    /** Whether {@link #fastPlus} can take this addend, for an input that suits. */
    Value adds(Builder build, Value input, Value addend);

    /** As the original did it, with its results and its errors for every input. */
    Value plain(Builder build, Value input);
}
