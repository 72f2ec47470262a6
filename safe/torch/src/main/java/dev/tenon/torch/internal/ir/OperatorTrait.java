package dev.tenon.torch.internal.ir;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A property of libtorch's operators that schemas don't state. An operator that the table lacks has none. */
public enum OperatorTrait {
    /** Its results share no memory with an argument, except as its schema declares. */
    ALLOCATING,
    /** Each element of its result depends only on the corresponding elements of its arguments. */
    POINTWISE,
    /** It may draw random numbers. */
    RANDOM;

    private static final Map<String, List<String>> TABLE = readTable();

    /** @param operatorName such as {@code aten::add}, without an overload */
    public boolean appliesTo(String operatorName) {
        return TABLE.getOrDefault(operatorName, List.of()).contains(name());
    }

    private static Map<String, List<String>> readTable() {
        try (InputStream in = Objects.requireNonNull(OperatorTrait.class.getResourceAsStream("operator-traits.txt"))) {
            Map<String, List<String>> table = new HashMap<>();
            new String(in.readAllBytes(), StandardCharsets.US_ASCII).lines().forEach(line -> {
                List<String> fields = List.of(line.split(" ", -1));
                table.put(fields.getFirst(), fields);
            });
            return table;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
