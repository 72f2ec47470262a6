package dev.tenon.text.internal.unicode;

/**
 * The code points that replace a text. Each consumes a number of the source's code points, in order, and takes the
 * alignment of the first; one that consumes none takes the alignment of the last that was consumed.
 */
public final class EditScript {
    private final IntList codePoints;
    private final IntList consumedCounts;

    public EditScript(int capacity) {
        codePoints = new IntList(capacity);
        consumedCounts = new IntList(capacity);
    }

    public void add(int codePoint, int consumedCount) {
        codePoints.add(codePoint);
        consumedCounts.add(consumedCount);
    }

    /** Adds the code points of {@code replacement} in place of {@code sourceCount} code points. */
    public void replace(int sourceCount, String replacement) {
        int remainingCount = sourceCount;
        for (int index = 0; index < replacement.length(); index = replacement.offsetByCodePoints(index, 1)) {
            add(replacement.codePointAt(index), remainingCount-- > 0 ? 1 : 0);
        }
        if (remainingCount > 0 && size() > 0) {
            consumedCounts.set(size() - 1, getConsumedCount(size() - 1) + remainingCount);
        }
    }

    int size() {
        return codePoints.size();
    }

    int getCodePoint(int index) {
        return codePoints.get(index);
    }

    int getConsumedCount(int index) {
        return consumedCounts.get(index);
    }

    void set(int index, int codePoint, int consumedCount) {
        codePoints.set(index, codePoint);
        consumedCounts.set(index, consumedCount);
    }

    public AlignedText applyTo(AlignedText source) {
        AlignedText result = new AlignedText(size());
        int cursor = 0;
        for (int i = 0; i < size(); i++) {
            int consumedCount = getConsumedCount(i);
            if (consumedCount == 0 && cursor == 0) {
                result.append(getCodePoint(i), source.getStart(0), source.getStart(0));
            } else {
                result.appendAligned(getCodePoint(i), source, consumedCount == 0 ? cursor - 1 : cursor);
            }
            for (int consumed = 0; consumed < consumedCount; consumed++) {
                cursor = source.getNextIndex(cursor);
            }
        }
        return result;
    }
}
