package dev.tenon.benchmarks.text;

import dev.tenon.text.Tokenizer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded English-like texts with the lengths of search passages. */
final class SampleTexts {
    private static final List<String> WORDS = List.of("""
            the a of and to in is that for with on as by from it was are be this which at or not can will their more when
            model service request library memory thread garden river harbour recipe winter museum railway election energy
            quickly rarely explains returns builds travels measures announced unexpected tokenization photosynthesis
            Lisbon Ångström café 2024 3.5 (see below), however, result. today. why?""".split("\\s+"));

    private SampleTexts() {}

    /** Token counts follow a log-normal distribution with a median of 40, limited to 128. */
    static List<String> createPassages(Tokenizer tokenizer, int count) {
        Random random = new Random(0);
        return IntStream.range(0, count)
                .mapToObj(_ -> createText(
                        tokenizer, Math.clamp((long) (40 * Math.exp(0.6 * random.nextGaussian())), 4, 128), random))
                .toList();
    }

    /** A text of at most {@code tokenCount} tokens, and nearly that many. */
    static String createText(Tokenizer tokenizer, int tokenCount, Random random) {
        String text = "The";
        while (true) {
            String longer = text + " " + WORDS.get(random.nextInt(WORDS.size()));
            if (tokenizer.encode(longer).size() > tokenCount) {
                return text;
            }
            text = longer;
        }
    }
}
