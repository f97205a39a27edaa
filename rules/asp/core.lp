% What a lowered ruleset means. `policyengine facts` prints the facts of a policy and of a ruleset.
%
% Evidence: element(N,Tag) and child(Parent,N). Element 0 is the root; an absent(N) one does not count.
% Rules:    rule(Index,Behaviour,C). Condition C is negation(C), all(C) or any(C) of its part(C,D)s;
%           or some(C,D) child with a tag(C,Tag), or if excluded(C) with none of them;
%           or a test, which tests.lp decides as passes(C,N).

#defined absent/1. #defined negation/1. #defined all/1. #defined any/1. #defined part/2. #defined some/2.
#defined tag/2. #defined excluded/1. #defined passes/2. #defined rule/3. #defined element/2. #defined child/2.

% Which conditions are asked of which elements.
asked(C,0) :- rule(_,_,C).
asked(D,N) :- asked(C,N), part(C,D).
asked(D,M) :- reaches(C,_,M), some(C,D).

reaches(C,N,M) :- asked(C,N), some(C,_), not excluded(C), child(N,M), element(M,T), tag(C,T).
reaches(C,N,M) :- asked(C,N), excluded(C), child(N,M), element(M,T), not tag(C,T).
% With D and M in one atom, grounding looks C up by them. Otherwise it may try every rule for each pair.
rests_on(C,N,D,M) :- reaches(C,N,M), some(C,D).

holds(C,N) :- asked(C,N), passes(C,N).
holds(C,N) :- asked(C,N), negation(C), part(C,D), not holds(D,N).
holds(C,N) :- asked(C,N), all(C), holds(D,N) : part(C,D).
holds(C,N) :- asked(C,N), any(C), part(C,D), holds(D,N).
holds(C,N) :- rests_on(C,N,D,M), not absent(M), holds(D,M).

% The first true rule decides.
fires(I) :- rule(I,_,C), holds(C,0).
tried(1).
tried(I+1) :- tried(I), rule(I,_,_), not fires(I).
first(I) :- tried(I), fires(I).
