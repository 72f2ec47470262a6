package dev.tenon.scheduler;

import dev.tenon.support.Daemons;
import dev.tenon.support.Host;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jetbrains.annotations.Nullable;

/**
 * The platform threads for calls that don't run on the caller's own, and their queue. Thread-safe.
 *
 * <p>One worker for each core is busy at most, and an abandoned call keeps its worker until it ends. If no call has
 * ended for a while, one more starts, up to a fixed limit, so that long calls don't block other functions and a call
 * that never ends doesn't block its own.
 */
final class WorkerPool {
    static final int QUEUE_CAPACITY = Integer.getInteger("tenon.queueCapacity", 1 << 17);
    static final WorkerPool INSTANCE = new WorkerPool();

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long STALL_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** A call that has run this many times its estimate, and for the minimum, may never end. */
    private static final int OVERRUN_MULTIPLIER = 8;

    private static final long MIN_OVERRUN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Also guards the workers' fields. */
    private final ReentrantLock lock = new ReentrantLock();

    /** Null where no worker has that index. */
    private final Worker[] workers = new Worker[Math.max(16, 2 * Host.CORES)];

    private final CallQueue queue = new CallQueue();
    private volatile int queuedCount;
    private int busyCount;
    private boolean isStallCheckScheduled;

    private WorkerPool() {}

    int getQueuedCount() {
        return queuedCount;
    }

    /** Returns false if the queue is full. */
    boolean offer(QueuedCall<?> call) {
        lock.lock();
        try {
            if (busyCount < Host.CORES && queue.size() == 0) {
                assign(call);
                return true;
            }
            if (queue.size() >= QUEUE_CAPACITY) {
                return false;
            }
            queue.add(call);
            queuedCount = queue.size();
            scheduleStallCheck();
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Returns false if the call has left the queue. */
    boolean remove(QueuedCall<?> call) {
        lock.lock();
        try {
            boolean isRemoved = queue.remove(call);
            queuedCount = queue.size();
            return isRemoved;
        } finally {
            lock.unlock();
        }
    }

    /** Takes the idle worker with the lowest index, which has the warmest caches and the largest thread team. */
    private void assign(QueuedCall<?> call) {
        int index = 0;
        while (workers[index] instanceof Worker worker && worker.call != null) {
            index++;
        }
        Worker worker = workers[index];
        if (worker == null) {
            worker = new Worker(this, index);
            worker.start();
            workers[index] = worker;
        }
        worker.setCall(call);
        LockSupport.unpark(worker);
    }

    /** Without {@code mayShareWorkload}, takes only a call whose workload occupies no worker. */
    private @Nullable QueuedCall<?> pollQueue(boolean mayShareWorkload) {
        QueuedCall<?> call = queue.poll(workload -> mayShareWorkload || workload.workerCount.get() == 0);
        queuedCount = queue.size();
        return call;
    }

    private void scheduleStallCheck() {
        if (!isStallCheckScheduled) {
            isStallCheckScheduled = true;
            var _ = Timers.schedule(STALL_CHECK_NANOS, this::checkForStall);
        }
    }

    private void checkForStall() {
        lock.lock();
        try {
            isStallCheckScheduled = false;
            if (queue.size() == 0) {
                return;
            }
            scheduleStallCheck();
            long now = System.nanoTime();
            boolean isStalled = true;
            int onScheduleCount = 0;
            for (Worker worker : workers) {
                if (worker != null && worker.call instanceof QueuedCall<?> call) {
                    long nanos = now - worker.startTime;
                    isStalled &= nanos > STALL_CHECK_NANOS;
                    onScheduleCount +=
                            nanos < Math.max(MIN_OVERRUN_NANOS, OVERRUN_MULTIPLIER * call.estimateNanos()) ? 1 : 0;
                }
            }
            if (isStalled
                    && busyCount < workers.length
                    && pollQueue(onScheduleCount == 0) instanceof QueuedCall<?> call) {
                assign(call);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Frees the worker before the result is published, so that the caller's next call finds it idle. */
    private void finishCall(Worker worker) {
        lock.lock();
        try {
            worker.setCall(null);
            if (busyCount < Host.CORES && pollQueue(true) instanceof QueuedCall<?> next) {
                worker.setCall(next);
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean tryRetire(Worker worker) {
        lock.lock();
        try {
            if (worker.call == null) {
                workers[worker.index] = null;
            }
            return worker.call == null;
        } finally {
            lock.unlock();
        }
    }

    /** A daemon that ends when it is idle, and frees its native threads by that. */
    static final class Worker extends Thread {
        final int index;
        private final WorkerPool pool;
        private volatile @Nullable QueuedCall<?> call;
        private long startTime;

        Worker(WorkerPool pool, int index) {
            super(null, null, "tenon-worker-" + index, Daemons.STACK_BYTES, false);
            this.pool = pool;
            this.index = index;
            setDaemon(true);
        }

        private void setCall(@Nullable QueuedCall<?> next) {
            if (call instanceof QueuedCall<?> previous) {
                previous.workload.workerCount.decrementAndGet();
                pool.busyCount--;
            }
            if (next != null) {
                next.workload.workerCount.incrementAndGet();
                pool.busyCount++;
                startTime = System.nanoTime();
            }
            call = next;
        }

        @Override
        public void run() {
            long idleSince = System.nanoTime();
            while (System.nanoTime() - idleSince < IDLE_NANOS || !pool.tryRetire(this)) {
                if (runCall()) {
                    idleSince = System.nanoTime();
                } else {
                    LockSupport.parkNanos(this, IDLE_NANOS);
                }
            }
        }

        private boolean runCall() {
            var _ = Thread.interrupted();
            QueuedCall<?> current = call;
            if (current != null) {
                Runnable publication = current.execute();
                pool.finishCall(this);
                publication.run();
            }
            return current != null;
        }
    }
}
