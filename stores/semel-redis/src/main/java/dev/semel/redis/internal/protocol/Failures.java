package dev.semel.redis.internal.protocol;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.UNKNOWN;

import dev.semel.internal.Causes;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisCommandExecutionException;
import java.net.ConnectException;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/** Classifies the failures of Redis and Lettuce, and describes them. */
public final class Failures {
    private Failures() {}

    public static StoreException notApplied(String message) {
        return new StoreException(NOT_APPLIED, message);
    }

    public static StoreException closed() {
        return notApplied("The Redis store is closed");
    }

    /** Returns the failure as a store exception. Unless it already is one, its outcome is unknown. */
    public static StoreException classify(Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        return cause instanceof StoreException known
                ? known
                : new StoreException(UNKNOWN, "The call to Redis failed: " + describe(cause), cause);
    }

    /** Returns whether this user may never run the command, in contrast to a passing failure. */
    public static boolean isForbidden(Throwable failure) {
        return Causes.root(failure) instanceof RedisCommandExecutionException
                && describe(failure).matches("(NOPERM|ERR) .*");
    }

    public static <T> CompletableFuture<T> unlessForbidden(CompletableFuture<T> answer, T otherwise) {
        return answer.exceptionallyCompose(failure -> isForbidden(failure)
                ? CompletableFuture.completedFuture(otherwise)
                : CompletableFuture.failedFuture(failure));
    }

    /** Returns whether a server answered, even if it refused the user or its certificate was not accepted. */
    public static boolean isAnswer(Throwable failure) {
        return Causes.root(failure) instanceof RedisCommandExecutionException
                || Causes.root(failure) instanceof GeneralSecurityException;
    }

    /** Returns whether the host said that nothing listens on the port. Netty's timeout, a subclass, does not count. */
    public static boolean isConnectionRefused(Throwable failure) {
        return Causes.root(failure).getClass() == ConnectException.class;
    }

    /** Returns the root cause in one line, without the arguments that Redis quotes from an unknown command. */
    public static String describe(Throwable failure) {
        Throwable root = Causes.root(failure);
        if (root instanceof TimeoutException) {
            return "no answer in time";
        }
        String message = root.getMessage();
        return message == null
                ? root.getClass().getSimpleName()
                : message.replaceFirst("(?s), with args beginning with.*", "").replaceAll("\\p{Cntrl}", " ");
    }
}
