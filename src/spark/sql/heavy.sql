-- The heavy users, as querylog::bots defines them.
select u, is_crowd, searches
from activity
where searches > (
    select greatest(:least_searches, :times_the_busy * percentile_disc(0.9) within group (order by searches))
    from activity
)
