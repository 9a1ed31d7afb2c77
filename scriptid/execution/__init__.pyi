from .batch import ItemFailure as ItemFailure
from .executor import Done as Done
from .executor import Executor as Executor
from .executor import Pace as Pace
from .heartbeat import allow as allow
from .opening import open_pool as open_pool
from .pool import Pool as Pool
