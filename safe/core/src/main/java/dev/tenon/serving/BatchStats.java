package dev.tenon.serving;

import org.jetbrains.annotations.Nullable;

/**
 * What a {@link Batcher} has done so far. Immutable.
 *
 * @param waiting the requests in the queue now
 * @param requests the requests that have left the queue to be run
 * @param batches the batches that they formed, counting a request that ran alone as one
 * @param rejected the requests that were turned away because the batcher was full
 * @param unbatchedReason why requests run one by one, with the operator that may mix rows; null if none has
 */
public record BatchStats(
        int waiting,
        long requests,
        long batches,
        long rejected,
        @Nullable String unbatchedReason) {}
