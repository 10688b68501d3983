package dev.semel;

import dev.semel.internal.admin.WorkCounter;
import java.time.Duration;
import java.util.Optional;

/**
 * The durable work that needs attention in one namespace, as found by {@link Records#surveyWork}. One record can be in
 * two groups: an undo can be due, or parked.
 */
public final class WorkSurvey {
    private final Group due;
    private final Group parked;
    private final Group undoing;

    WorkSurvey(WorkCounter counted) {
        due = new Group(counted.due());
        parked = new Group(counted.parked());
        undoing = new Group(counted.undoing());
    }

    /** Returns the queued work that a node could start now. Its age counts from when it became due. */
    public Group due() {
        return due;
    }

    /** Returns the work that has used up its attempts, also if a step is in doubt. Its age counts from its first call. */
    public Group parked() {
        return parked;
    }

    /** Returns the work that is being undone or is to be, in any state. Its age counts from its first call. */
    public Group undoing() {
        return undoing;
    }

    /** How many records of one kind the survey found, and how old they are. */
    public static final class Group {
        private final int count;
        private final boolean complete;
        private final Duration oldestAge;

        private Group(WorkCounter.Tally tally) {
            count = tally.count();
            complete = tally.isComplete();
            oldestAge = tally.oldestAge();
        }

        /** Returns how many records the survey found. Unless it {@link #isComplete}, that is a lower bound. */
        public int count() {
            return count;
        }

        /** Returns false if there may be more, because the survey reached its limit or could not read a record. */
        public boolean isComplete() {
            return complete;
        }

        /**
         * Returns the age of the oldest record found, on the store's clock. It is zero if there is no such record, and
         * empty if the survey is incomplete and found none.
         */
        public Optional<Duration> oldestAge() {
            return count == 0 && !complete ? Optional.empty() : Optional.of(oldestAge);
        }

        /** Returns the count for people to read: {@code 12}, {@code at least 10000} or {@code unknown}. */
        @Override
        public String toString() {
            if (complete) {
                return Integer.toString(count);
            }
            return count == 0 ? "unknown" : "at least " + count;
        }
    }
}
