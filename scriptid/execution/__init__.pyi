from .batch import ItemFailure as ItemFailure
from .executor import Executor as Executor
from .executor import Pace as Pace
from .heartbeat import allow as allow
from .pool import Death as Death
from .pool import InProcessPool as InProcessPool
from .pool import Pool as Pool
from .pool import open_pool as open_pool
