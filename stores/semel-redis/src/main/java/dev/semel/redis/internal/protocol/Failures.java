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

/** Puts failures into the store's terms. */
public final class Failures {
    private Failures() {}

    public static StoreException closed() {
        return new StoreException(NOT_APPLIED, "The Redis store is closed");
    }

    /** A failure that nothing has classified leaves the write unknown. */
    public static StoreException classify(Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        return cause instanceof StoreException known
                ? known
                : new StoreException(UNKNOWN, "The call to Redis failed: " + describe(cause), cause);
    }

    /** Whether the server does not offer the command to this user, rather than being unable to run it just now. */
    public static boolean isBarred(Throwable failure) {
        return Causes.root(failure) instanceof RedisCommandExecutionException
                && describe(failure).matches("(NOPERM|ERR) .*");
    }

    public static <T> CompletableFuture<T> unlessBarred(CompletableFuture<T> answer, T otherwise) {
        return answer.exceptionallyCompose(failure -> isBarred(failure)
                ? CompletableFuture.completedFuture(otherwise)
                : CompletableFuture.failedFuture(failure));
    }

    /** Whether a server is there, though it would not have this user or its certificate was not accepted. */
    public static boolean isAnswer(Throwable failure) {
        return Causes.root(failure) instanceof RedisCommandExecutionException
                || Causes.root(failure) instanceof GeneralSecurityException;
    }

    /** Whether the host answered that nothing listens on the port. Netty's timeout is a subclass, and proves nothing. */
    public static boolean isConnectionRefused(Throwable failure) {
        return Causes.root(failure).getClass() == ConnectException.class;
    }

    /** The root cause in one line, without the arguments that Redis quotes from a command that it does not know. */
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
