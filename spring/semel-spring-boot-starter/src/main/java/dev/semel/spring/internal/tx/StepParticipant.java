package dev.semel.spring.internal.tx;

import dev.semel.internal.StepTransactionListener;
import java.sql.Connection;

/** A persistence framework's part in one database step. Its signatures need none of that framework's classes. */
interface StepParticipant extends StepTransactionListener {

    /** Makes this thread's use of the framework go through the step's connection. */
    void bind(Connection connection);

    boolean isRollbackOnly();

    /** Sends all that must commit with the step. */
    void flush();

    /** Gives the thread back what it had before {@link #bind}. It does nothing if that failed or was not called. */
    void unbind();
}
