package dev.tenon.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares with Python's {@code tokenizers}. {@code -Dtenon.tokenizers=DIRECTORY} selects another generated set. */
class TokenizerAgreementTest {
    private static final Path DIRECTORY = Path.of(System.getProperty(
            "tenon.tokenizers", Fixtures.ROOT.resolve("tokenizers").toString()));

    static List<String> listTokenizers() throws IOException {
        try (Stream<Path> files = Files.list(DIRECTORY)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".txt"))
                    .map(name -> name.replace(".txt", ""))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("listTokenizers")
    void givesPythonsIdsTypesOffsetsAndDecodedText(String name) throws IOException {
        String[] texts = new Gson().fromJson(Files.readString(DIRECTORY.resolve("texts.json")), String[].class);
        List<String> expectedChecksums = Files.readAllLines(DIRECTORY.resolve(name + ".txt"));
        assertThat(expectedChecksums).hasSameSizeAs(texts);
        Tokenizer tokenizer = Tokenizer.load(DIRECTORY.resolve(name + ".json"));
        List<String> mismatches = new ArrayList<>();
        for (int i = 0; i < texts.length; i++) {
            Encoding encoding = i % 4 == 3 ? tokenizer.encode(texts[i - 1], texts[i]) : tokenizer.encode(texts[i]);
            String result =
                    Stream.of(encoding.ids(), encoding.typeIds(), encoding.startOffsets(), encoding.endOffsets())
                                    .map(Arrays::toString)
                                    .collect(Collectors.joining())
                            + tokenizer.decode(encoding.ids());
            CRC32 checksum = new CRC32();
            checksum.update(result.getBytes(UTF_8));
            if (!Long.toHexString(checksum.getValue()).equals(expectedChecksums.get(i))) {
                mismatches.add(name + " text " + i + " gives " + result);
            }
        }
        assertThat(mismatches.stream().limit(3))
                .as("%d mismatches", mismatches.size())
                .isEmpty();
    }
}
