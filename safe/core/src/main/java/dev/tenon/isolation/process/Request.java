package dev.tenon.isolation.process;

import dev.tenon.isolation.protocol.MessageReader;
import dev.tenon.isolation.protocol.MessageWriter;
import dev.tenon.isolation.protocol.Operation;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A request that can be sent any number of times. Immutable.
 *
 * @param id the session, or {@link Operation#MODEL_ID}
 * @param <T> its result
 */
public record Request<T>(
        Operation operation, long id, Consumer<MessageWriter> argumentWriter, Function<MessageReader, T> resultReader) {

    /** A request with no arguments and no result. */
    public static Request<Boolean> of(Operation operation, long id) {
        return new Request<>(operation, id, _ -> {}, _ -> true);
    }
}
