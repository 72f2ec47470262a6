package dev.tenon.torch.graph;

import dev.tenon.torch.internal.ir.Value;

/** A value in the graph of a {@link GraphBuilder}, valid until that is closed. */
public final class Symbol {
    final Value value;

    Symbol(Value value) {
        this.value = value;
    }
}
