from .run import Run as Run
from .run import open_run as open_run
from .shards import Shard as Shard
from .shards import map_shards as map_shards
from .summary import Failure as Failure
from .summary import JobSummary as JobSummary
