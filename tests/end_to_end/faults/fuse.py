"""Stands in for kill -9 at a chosen moment: from some write on, nothing more reaches Redis or Label Studio."""

import re

from backend.label_studio.session import open_session
from backend.store.connect import open_redis

_REDIS_WRITES = {"SET", "MSET", "HSET", "HDEL", "SADD", "SREM", "DEL", "INCRBY"}
_LASTING_KEY = re.compile(r"surelabel:(?!.*:(lease|queued|summary|problems|last_problem))")


class Killed(BaseException):
    pass


class Fuse:
    """`redis` and `session` make the given number of writes between them. A transaction is one."""

    def __init__(self, environment, writes):
        self.left = writes
        self.redis, self.session = open_redis(environment), open_session(environment)
        self._guard(self.session, "request", lambda method, *_: method != "GET")
        self._guard(self.redis, "execute_command", _is_lasting)
        pipeline = self.redis.pipeline

        def guarded_pipeline(*arguments, **options):
            made = pipeline(*arguments, **options)
            self._guard(made, "execute", lambda *_: any(_is_lasting(*words) for words, _ in made.command_stack))
            return made

        self.redis.pipeline = guarded_pipeline

    def _guard(self, client, name, is_write):
        method = getattr(client, name)

        def guarded(*arguments, **options):
            if is_write(*arguments):
                if not self.left:
                    raise Killed
                self.left -= 1
            return method(*arguments, **options)

        setattr(client, name, guarded)


def _is_lasting(command, key="", *_):
    return command in _REDIS_WRITES and bool(_LASTING_KEY.match(key))
